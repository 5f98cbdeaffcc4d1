"""What a reader wants from a file, and how that is recognised among the file's column names."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

Units = Mapping[str, Callable[[Any], Any]]


@dataclass(frozen=True)
class Field:
    kind: Literal["text", "number", "time"]
    names: str
    """The usual column names, best first, between spaces. Case and punctuation do not count."""
    units: Units = field(default_factory=dict)
    """Units that may follow the name or a value, each with its conversion. `%` is spelled `pct`."""
    chosen: str | None = None
    """The column that the user named, which replaces the usual names."""
    thousands: bool = False
    """Whether values may reach 1000, so that 1,234 has two readings."""

    @cached_property
    def titles(self) -> dict[str, tuple[int, str]]:
        """Each usual title, simplified, with its rank and its unit."""
        pairs = [(simplify(name) + unit, unit) for name in self.names.split() for unit in (*self.units, "")]
        return {title: (rank, unit) for rank, (title, unit) in reversed(list(enumerate(pairs)))}


@dataclass(frozen=True)
class Match:
    index: int
    title: str
    unit: str | None


@lru_cache(maxsize=4096)
def simplify(title: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"%|percent(age)?", "pct", title.casefold()))


def match_header(header: Sequence[str], fields: Mapping[str, Field]) -> dict[str, Match]:
    """The column of each field that has one. No column serves two fields, and the user's choices come first."""
    free = {index: title.strip() for index, title in enumerate(header) if title.strip()}
    found = {}
    for key, wanted in sorted(fields.items(), key=lambda item: item[1].chosen is None):
        if match := _find(free, wanted):
            found[key] = match
            del free[match.index]
    return found


def _find(titles: dict[int, str], wanted: Field) -> Match | None:
    if wanted.chosen is not None:
        for index, title in sorted(titles.items(), key=lambda item: item[1] != wanted.chosen):
            if simplify(title) == simplify(wanted.chosen):
                last_word = simplify(re.split(r"[\s_(\[]+", title)[-1])
                return Match(index, title, last_word if last_word in wanted.units else None)
        return None
    # A remark in brackets may follow a name or a time. After a number's name it is a unit, which must be a known one.
    bare = {} if wanted.kind == "number" else {simplify(re.split(r"[(\[]", t)[0]): i for i, t in titles.items()}
    columns = bare | {simplify(title): index for index, title in reversed(titles.items())}
    usual = wanted.titles
    if not (found := usual.keys() & columns.keys()):
        return None
    best = min(found, key=usual.__getitem__)
    return Match(columns[best], titles[columns[best]], usual[best][1] or None)
