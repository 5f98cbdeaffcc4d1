"""What each format gives the scan: its header, its rows as SQL, and a way to find a row again for a message."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

HEADER_WITHIN_ROWS = 50
MAX_COLUMNS = 4096
MAX_BYTES = 8 << 30

Score = Callable[[Sequence[str]], int]
"""How much a row looks like the header."""


@dataclass(frozen=True)
class Source:
    header: Sequence[str]
    query: Callable[[list[int]], tuple[str, list[Any]]]
    """SQL and its parameters, for a relation that holds these columns as c0, c1 and so on."""
    locate: Callable[[int], tuple[str, Sequence[str]]]
    """For a row of that relation: its place as the user sees it, and its values."""
    rows: int | None
    """About how many there are, if that can be told without reading them."""
    types: Mapping[int, str] = field(default_factory=dict)
    """DuckDB's type of each column that may be other than text."""
    decimal_point: bool = True
    """False where the separator suggests that the decimal mark may be a comma."""
    serial: "Source | None" = None
    """The same, read on one core: only then does DuckDB take both short rows and line breaks within quotes."""


def header_row(rows: Sequence[Sequence[str]], score: Score) -> tuple[tuple[int, int], int]:
    """The merit and the index of the first row that knows most names or, if none knows any, of the fullest."""
    merits = [(score(row), sum(map(bool, row))) if len(row) <= MAX_COLUMNS else (0, 0) for row in rows] or [(0, 0)]
    return max(merits), merits.index(max(merits))
