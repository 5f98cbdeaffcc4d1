"""Each network's curves and map, as means over the seeds."""

from typing import NamedTuple

import numpy as np

from leanric.arrays import Floats
from leanric.study.compare.parts import Part
from leanric.study.compare.result import Comparison, Row
from leanric.study.compare.trial import Course, span_ends


class Series(NamedTuple):
    row: Row
    curves: dict[str, Floats]
    asleep: Floats
    """[cells]: the share of the run."""


def mean_series(whole: Part, comparison: Comparison) -> list[Series]:
    """The baseline's, then those of each candidate that has a result."""
    courses = [[outcome.baseline for outcome in whole.outcomes]]
    count = len(comparison.rows)
    courses += [[outcome.course for outcome in whole.outcomes[index::count]] for index in range(count)]
    rows = zip([comparison.baseline, *comparison.rows], courses, strict=True)
    return [_mean(row, [course for course in own if course]) for row, own in rows if not row.failed]


def hours(whole: Part) -> Floats:
    """The middle of each point of a curve, from midnight of the first day."""
    scenario = whole.study.scenario
    edges = np.array([0, *span_ends(scenario.steps)])
    return np.asarray((scenario.start_s + scenario.period_s * (edges[:-1] + edges[1:]) / 2) / 3600)


def _mean(row: Row, courses: list[Course]) -> Series:
    curves = {name: np.mean([course.curves[name] for course in courses], axis=0) for name in courses[0].curves}
    return Series(row, curves, np.mean([course.asleep for course in courses], axis=0))
