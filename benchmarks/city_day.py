"""Wall time and peak memory of `leanric run city` over a day, with both xApps and the baseline.

Arguments go on to `leanric run`, as in `python -m benchmarks.city_day --set sites.count=200`.
"""

import sys
import tempfile

from rich.console import Console
from rich.table import Table

from benchmarks.command import leanric


def main() -> None:
    table = Table("run", "wall s", "CPU s", "peak MB", title="A city day")
    with tempfile.TemporaryDirectory() as numba_cache:
        for label in ("first, which compiles", "later"):
            cost = leanric("run", "city", "--duration", "24h", *sys.argv[1:], NUMBA_CACHE_DIR=numba_cache)
            table.add_row(label, f"{cost.wall_s:.1f}", f"{cost.cpu_s:.1f}", f"{cost.peak_mb:.0f}")
    Console().print(table)


if __name__ == "__main__":
    main()
