"""The share of a cell's UEs that miss their QoS at a load, which may stray by the standard deviation `blur`.

Past full load it keeps rising beyond 1, because bits are lost too, and so that any relief counts.
"""

import math

import numpy as np

from leanric.arrays import Floats


def dl_risk(load: Floats, blur: float) -> Floats:
    """An overloaded downlink fails only its heavy users. Its load strays more than the uplink's."""
    return 2.5 * _excess(load - 0.98, math.hypot(0.02, 0.9 * blur))


def ul_risk(load: Floats, demand_kbps: Floats, target_bytes: Floats, blur: float) -> Floats:
    """Data that waits for its grant is about exponential, as on srsLTE. Near full load, a backlog adds to it."""
    waiting_bytes = 125 * np.maximum(demand_kbps, 1e-3) * (0.0015 + 0.0037 * np.clip(load, 0, 1))
    return np.asarray(np.exp(-target_bytes / waiting_bytes) + 9 * _excess(load - 0.98, math.hypot(0.045, 0.5 * blur)))


def _excess(over: Floats, width: float) -> Floats:
    return np.asarray(width * np.logaddexp(0, over / width))
