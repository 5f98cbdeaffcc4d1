"""A comparison in parts, each one line of JSON, so that a cluster can run them and any machine can merge them."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from leanric.errors import UserError, describe_invalid
from leanric.scenario.layout import make_layout
from leanric.scenario.load_series import make_load_series
from leanric.study.compare.study import MAX_RUNS, Study, Trial
from leanric.study.compare.trial import Outcome
from leanric.study.compare.workers import run_trials

_MARK = b'{"format":"leanric-comparison-part"'


class Inputs(BaseModel):
    """What the sites and traffic were, so that merging needs neither file."""

    notes: list[str]
    name: list[str]
    site_name: list[str]
    x_m: list[float]
    y_m: list[float]

    @classmethod
    def read(cls, study: Study) -> "Inputs":
        layout = make_layout(study.scenario.sites)
        notes = [*layout.notes, *make_load_series(study.scenario.traffic, layout).notes]
        x_m, y_m = layout.x_m.round().tolist(), layout.y_m.round().tolist()
        return cls(notes=notes, name=[*layout.name], site_name=[*layout.site_name], x_m=x_m, y_m=y_m)


class Part(BaseModel):
    """Part 0 of 1 is a whole comparison."""

    format: Literal["leanric-comparison-part"] = "leanric-comparison-part"
    version: Literal[1] = 1
    index: int = Field(ge=0)
    parts: int = Field(ge=1, le=MAX_RUNS)
    study: Study
    inputs: Inputs
    outcomes: list[Outcome]


def trials_of(study: Study, index: int, parts: int) -> list[Trial]:
    trials = study.trials
    return trials[len(trials) * index // parts : len(trials) * (index + 1) // parts]


def run_part(
    study: Study, index: int = 0, parts: int = 1, jobs: int = 1, on_steps: Callable[[int], None] = lambda _: None
) -> Part:
    inputs = Inputs.read(study)
    outcomes = run_trials(study, trials_of(study, index, parts), jobs, on_steps)
    return Part(index=index, parts=parts, study=study, inputs=inputs, outcomes=outcomes)


def merge_files(files: Sequence[str]) -> Part:
    """Each file holds one or more parts, among any other lines, as a pod's log does. `-` is standard input."""
    parts = [part for file in files for part in _read(file)]
    first = parts[0]
    for part in parts:
        if part.parts != first.parts:
            raise UserError(f"the parts do not match: some are of {first.parts}, and some of {part.parts}")
        if key := _first_difference(first.study.model_dump(), part.study.model_dump()):
            raise UserError(f"parts {first.index} and {part.index} are of different comparisons: they differ in {key}")
        if [outcome.trial for outcome in part.outcomes] != trials_of(part.study, part.index, part.parts):
            raise UserError(f"part {part.index} does not hold the runs that it should")
    counts = Counter(part.index for part in parts)
    if repeated := [index for index, count in counts.items() if count > 1]:
        raise UserError(f"part {min(repeated)} of {first.parts} is given more than once")
    if missing := [str(index) for index in range(first.parts) if index not in counts]:
        more = ", …" if missing[20:] else ""
        raise UserError(f"of {first.parts} parts, counted from 0, these are missing: {', '.join(missing[:20])}{more}")
    outcomes = [outcome for part in sorted(parts, key=lambda part: part.index) for outcome in part.outcomes]
    return Part(index=0, parts=1, study=first.study, inputs=first.inputs, outcomes=outcomes)


def _read(file: str) -> Iterator[Part]:
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as lines:
            found = [(number, line[line.index(_MARK) :]) for number, line in enumerate(lines, 1) if _MARK in line]
    except OSError as error:
        raise UserError(f"cannot read {file}: {error.strerror}") from None
    if not found:
        raise UserError(f"{file} holds no output of `leanric compare --part`")
    for number, line in found:
        try:
            yield Part.model_validate_json(line)
        except ValidationError as error:
            cut = error.errors()[0]["type"] == "json_invalid"
            why = "it is cut short or damaged" if cut else describe_invalid(error)[:200]
            raise UserError(f"cannot read the part in {file}, line {number}: {why}") from None


def _first_difference(one: dict[str, Any], other: dict[str, Any]) -> str | None:
    for key in one | other:
        if (mine := one.get(key)) != (theirs := other.get(key)):
            nested = isinstance(mine, dict) and isinstance(theirs, dict)
            return f"{key}.{_first_difference(one[key], other[key])}" if nested else key
    return None
