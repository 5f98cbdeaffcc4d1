"""A scenario's load over time: the measured daily profile, a constant, or the user's traffic file."""

import numpy as np

from leanric.scenario.inputs import Layout, LoadSeries
from leanric.scenario.schema import Traffic

HOURLY_LOAD = (
    *(0.278, 0.214, 0.145, 0.101, 0.075, 0.064, 0.062, 0.096, 0.173, 0.226, 0.238, 0.253),
    *(0.273, 0.307, 0.328, 0.307, 0.318, 0.334, 0.341, 0.348, 0.325, 0.308, 0.315, 0.313),
)
"""The mean of 1,217 cells over a week, from the ITU AI/ML in 5G Challenge 2023 (energy consumption modelling)."""


def make_load_series(traffic: Traffic, layout: Layout) -> LoadSeries:
    if traffic.file is not None:
        from leanric.scenario.readers.traffic import read_traffic

        return read_traffic(traffic, layout)
    profile = HOURLY_LOAD if traffic.load is None else (traffic.load,)
    # Which sites are busy is a fact of the network, so it does not depend on the seed.
    busyness = np.random.default_rng(1).lognormal(0, traffic.spread, layout.site.max() + 1)
    downlink = np.outer(profile, busyness / busyness.mean())
    return LoadSeries(start_s=0, period_s=3600, downlink=downlink, uplink=None, trace=layout.site)
