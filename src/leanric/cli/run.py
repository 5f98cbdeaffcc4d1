"""`leanric run`."""

import json
import sys
from contextlib import redirect_stdout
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
    from leanric.xapp.catalogue import find_xapp

    scenario = options.scenario_from(source, seed, sites, traffic, settings, es, vran, duration)
    problems: list[str] = []
    # What a user's policy prints must not land in the JSON.
    with redirect_stdout(sys.stderr), progress_bar("Simulating", scenario.steps) as on_step:
        if over_bus:
            from leanric.study.over_bus import run_over_bus

            summary = run_over_bus(scenario, on_step, problems)
        else:
            from leanric.study.batch import Run

            batch = Run(scenario)
            for note in batch.node.notes:
                print(note)
            summary = batch.finish(on_step)
            problems = batch.problems()
    for problem in problems:
        typer.echo(problem, err=True)
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
    else:
        policies = " and ".join(choice.policy or find_xapp(name).default for name, choice in scenario.xapps.items())
        print_summary(f"{scenario.name}, seed {scenario.seed}, with {policies}", summary)
