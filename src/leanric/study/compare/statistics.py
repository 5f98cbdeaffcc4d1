"""Means with Student's t confidence intervals."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean, stdev

from pydantic import BaseModel

CONFIDENCE = 0.95


class Estimate(BaseModel):
    mean: float
    ci95: float | None
    """Half the width of the 95% interval. None with one seed."""

    def text(self, style: str = ".1f") -> str:
        return format(self.mean, style) + ("" if self.ci95 is None else f" ± {self.ci95:{style.lstrip('+z')}}")

    def times(self, factor: float) -> "Estimate":
        return Estimate(mean=self.mean * factor + 0.0, ci95=self.ci95 and self.ci95 * abs(factor))

    @property
    def excludes_zero(self) -> bool:
        return self.ci95 is not None and abs(self.mean) > self.ci95


def estimate(values: Sequence[float]) -> Estimate:
    count = len(values)
    half_width = t_critical(count - 1) * stdev(values) / math.sqrt(count) if count > 1 else None
    return Estimate(mean=fmean(values), ci95=half_width)


def paired(values: Sequence[float], others: Sequence[float]) -> Estimate:
    """The mean of the differences, seed by seed, in which what the seeds share cancels."""
    return estimate([value - other for value, other in zip(values, others, strict=True)])


@cache
def t_critical(freedom: int) -> float:
    """The t with P(|T| < t) = CONFIDENCE, by bisection on θ = atan(t / √ν)."""
    low, high = 0.0, math.pi / 2
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if _central_probability(middle, freedom) < CONFIDENCE else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


def _central_probability(theta: float, freedom: int) -> float:
    """P(|T| < √ν tan θ), which for a whole ν is a finite series in cos θ."""
    odd, cosine = freedom % 2, math.cos(theta)
    series, term = 0.0, cosine**odd
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return 2 / math.pi * (theta + math.sin(theta) * series) if odd else math.sin(theta) * series
