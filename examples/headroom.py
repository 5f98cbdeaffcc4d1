"""A whole vRAN xApp: leanric run city --vran examples/headroom.py:Headroom"""

import numpy as np

from leanric.xapp import Controls, Policy, PolicySettings, kpm


class Headroom(Policy):
    """Reserves for each cell its recent peak use of the CPU, and a little more."""

    class Settings(PolicySettings):
        headroom: float = 1.15

    measurements = (kpm.ASLEEP, kpm.CPU_PEAK, kpm.CPU_SHARE)
    peak_cores = 0.0

    def decide(self, report):
        self.peak_cores = np.maximum(report[kpm.CPU_PEAK], 0.98 * self.peak_cores)
        awake = np.flatnonzero(report[kpm.ASLEEP] == 0)
        shares = self.settings.headroom * self.peak_cores[awake] + 0.02
        if shares.sum() < self.node.pool_cores:
            return Controls().set_cpu_share(awake, shares, "its recent peak, with headroom")
        limited = np.flatnonzero(report[kpm.CPU_SHARE] >= 0)
        return Controls().lift_cpu_share(limited, "the peaks do not all fit, so the cells share the pool")
