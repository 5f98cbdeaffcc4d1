"""How careful to be: tuned slowly, until shares and caps cost no more service than they may."""

import math

import numpy as np

from leanric.arrays import Floats

_GAIN = 0.004
_PLAIN_SIGMAS = 2.5
TAIL = 1.3
"""One more standard deviation makes throttling about e to this power times rarer."""


class Margin:
    def __init__(self) -> None:
        self.sigmas = 3.2
        """What a share leaves over a cell's mean need, in standard deviations."""

    @property
    def urgency(self) -> float:
        """What a missed buffer target counts for when a cap is chosen, so that caps and shares give way together."""
        return math.exp(TAIL * max(self.sigmas - _PLAIN_SIGMAS, 0))

    def tune(self, harm: float, throttled: Floats) -> None:
        """Both over what is allowed: the QoS that the last period lost, and each cell's time throttled."""
        # A cell that takes over users is throttled whatever its margin, so no one cell may count for much.
        excess = max(harm, float(np.minimum(throttled, 5).mean()) if throttled.size else 1) - 1
        self.sigmas = min(max(self.sigmas + _GAIN * min(excess, 10), 1), 6)
