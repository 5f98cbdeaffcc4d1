"""Wall time and peak memory of `leanric run city` over a day, with both xApps and the baseline.

Arguments go on to `leanric run`, as in `python -m benchmarks.city_day --set sites.count=200`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.table import Table

LEANRIC = Path(sys.executable).with_name("leanric")
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def measure(numba_cache: str) -> list[str]:
    """One whole command, from its start to its exit."""
    command = [str(LEANRIC), "run", "city", "--duration", "24h", "--json", *sys.argv[1:]]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"NUMBA_CACHE_DIR": numba_cache}) as run:
        assert run.stdout
        output = run.stdout.read()
        _, status, usage = os.wait4(run.pid, 0)
    wall_s = time.perf_counter() - start
    if status:
        sys.exit("leanric run failed")
    summary = json.loads(output)
    return [
        f"{summary['cells']}",
        f"{wall_s:.1f}",
        f"{usage.ru_utime + usage.ru_stime:.1f}",
        f"{usage.ru_maxrss * RSS_UNIT_BYTES / 1e6:.0f}",
        f"{summary['simulated_s'] / wall_s:,.0f}",
    ]


def main() -> None:
    table = Table("run", "cells", "wall s", "CPU s", "peak MB", "× real time", title="A city day")
    with tempfile.TemporaryDirectory() as numba_cache:
        for label in ("first, which compiles", "later"):
            table.add_row(label, *measure(numba_cache))
    Console().print(table)


if __name__ == "__main__":
    main()
