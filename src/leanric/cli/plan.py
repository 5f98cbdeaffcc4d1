"""`leanric plan`."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer


def plan(
    file: Annotated[Path, typer.Argument(metavar="SNAPSHOT.json", help="Each UE's signal from each cell.")],
    policy: Annotated[str | None, typer.Option("--policy", metavar="POLICY", help="The energy policy.")] = None,
) -> None:
    """Say which cells could sleep, for one set of measurements.

    The file is {"rss_dbm": [one row a UE, one column a cell], "min_rss_dbm": -95, "max_ues_per_cell": 10}.
    """
    from leanric.study.snapshot import read_snapshot
    from leanric.xapp.catalogue import find_xapp

    planner = find_xapp("es-xapp").planner(policy)
    snapshot = read_snapshot(file)
    start = time.perf_counter()
    on, serving, note = planner(snapshot)
    seconds = time.perf_counter() - start

    unreached = int((~snapshot.reach.any(axis=1)).sum())
    crowded_out = int((serving < 0).sum()) - unreached
    if unreached:
        typer.echo(f"No cell reaches {unreached} of the {len(serving)} UEs.", err=True)
    if crowded_out:
        typer.echo(f"The cells have no room for {crowded_out} of the {len(serving)} UEs.", err=True)
    if note:
        typer.echo(note, err=True)
    cells = [cell if cell >= 0 else None for cell in serving.tolist()]
    typer.echo(json.dumps({"on": on.tolist(), "serving": cells, "seconds": seconds}))
