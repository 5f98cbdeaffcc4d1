"""Progress and results on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from leanric.summary import HEALTHY_SERVED_PCT

_ROWS = (
    ("Energy (kWh)", "energy_kwh", ".2f"),
    ("CPU reserved (core-hours)", "cpu_core_hours", ".1f"),
    ("CPU used (core-hours)", "cpu_used_core_hours", ".1f"),
    ("Traffic served (%)", "served_pct", ".2f"),
    ("Outage (%)", "outage_pct", ".3f"),
    ("QoS met (%)", "qos_met_pct", ".2f"),
    ("Decoding errors (%)", "decode_error_pct", ".2f"),
    ("Uplink buffer (bytes)", "buffer_bytes_mean", ",.0f"),
    ("vrAIn reward", "vran_reward", ".4f"),
    ("Cells asleep, mean", "cells_off_mean", ".1f"),
    ("Switches", "switches", ","),
    ("Handovers", "handovers", ","),
)


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the count done. The bar is on standard error, and only if that is a terminal."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, refresh_per_second=4) as progress:
        task = progress.add_task(label, total=total)
        yield lambda done: progress.update(task, completed=done)


def print_summary(title: str, summary: dict[str, Any]) -> None:
    baseline = summary["baseline"]
    table = Table("", box=box.SIMPLE_HEAD)
    table.add_column("with xApps", justify="right")
    table.add_column("baseline", justify="right")
    for label, key, style in _ROWS:
        table.add_row(label, format(summary[key], style), format(baseline[key], style))
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(f"{title}: {summary['cells']} cells for {summary['simulated_s'] / 3600:.3g} h", soft_wrap=True)
    console.print(table)
    saved = f"Saved {summary['energy_saved_pct']:.1f}% of the energy and {summary['cpu_saved_pct']:.1f}% of the CPU"
    if summary["equal_service"]:
        console.print(f"{saved}, at equal service.", style="bold green", soft_wrap=True)
    else:
        console.print(f"{saved}, but NOT at equal service, so this does not count.", style="bold red", soft_wrap=True)
    if baseline["served_pct"] < HEALTHY_SERVED_PCT:
        console.print("The baseline is overloaded, so it is no fair reference.", style="bold red")
