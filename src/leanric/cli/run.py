"""`leanric run`."""

import json
from typing import Annotated

import typer

from leanric.cli import options


def run(
    source: options.ScenarioArgument = "city",
    seed: options.Seed = None,
    sites: options.SitesFile = None,
    traffic: options.TrafficFile = None,
    settings: options.Settings = None,
    es: options.EsPolicy = None,
    vran: options.VranPolicy = None,
    duration: options.Duration = None,
    over_bus: Annotated[bool, typer.Option("--over-bus", help="Go through the four real processes.")] = False,
    as_json: options.Json = False,
) -> None:
    """Run a scenario beside its baseline, and print what the xApps saved."""
    from leanric.cli.display import print_summary, progress_bar
    from leanric.study.batch import Run

    scenario = options.scenario_from(source, seed, sites, traffic, settings, es, vran, duration)
    batch = Run(scenario)
    for note in batch.node.notes:
        typer.echo(note, err=True)
    problems: list[str] = []
    with progress_bar("Simulating", scenario.steps) as on_step:
        if over_bus:
            from leanric.study.over_bus import run_over_bus

            summary = run_over_bus(scenario, on_step, problems)
        else:
            summary = batch.finish(on_step)
    for problem in problems or batch.problems():
        typer.echo(problem, err=True)
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
    else:
        policies = " and ".join(seat.policy_name for seat in batch.seats)
        print_summary(f"{scenario.name}, seed {scenario.seed}, with {policies}", summary)
