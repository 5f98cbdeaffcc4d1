"""How careful to be: tuned slowly, until shares and caps cost no more service than they may."""

import math

import numpy as np

from leanric.arrays import Floats

_GAIN = 0.004
_MOST_OVERSPENT = 60
"""Allowances that one period may count for. In a network of ten cells, one that fails spends forty."""
_PLAIN_SIGMAS = 2
_TAIL = 1.3
"""One more standard deviation makes throttling about e to this power times rarer."""


class Margin:
    def __init__(self, sigmas: float, qos_points: float) -> None:
        self._qos_points = qos_points
        self.sigmas = sigmas
        """What a share leaves over a cell's mean need, in standard deviations."""

    @property
    def urgency(self) -> float:
        """What a missed buffer target counts for when a cap is chosen, so that caps and shares give way together."""
        return math.exp(_TAIL * max(self.sigmas - _PLAIN_SIGMAS, 0))

    def tune(self, lost_points: float, throttled: Floats) -> None:
        """Take the QoS that the last period lost, and each cell's time throttled over what is allowed."""
        # A cell that takes over users is throttled whatever its margin, so no one cell may count for much.
        # One whose throttling is not measured counts as on target.
        clipped = np.where(np.isnan(throttled), 1, np.minimum(throttled, 5))
        spent = max(lost_points / self._qos_points, float(clipped.sum()) / max(clipped.size, 1))
        self.sigmas = min(max(self.sigmas + _GAIN * min(spent - 1, _MOST_OVERSPENT), 1), 6)
