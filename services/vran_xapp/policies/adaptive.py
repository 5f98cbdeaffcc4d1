"""Follows each cell's measured use of the CPU."""

import numpy as np
from pydantic import Field

from leanric import lte
from leanric.xapp import Controls, NodeInfo, Policy, PolicySettings, Report, kpm


class Adaptive(Policy):
    """A share is the recent peak use. A cap steps down while decoding is hard, and up when airtime is short."""

    class Settings(PolicySettings):
        margin_cores: float = Field(0.01, ge=0)
        """Added to each cell's recent peak."""

    def __init__(self, node: NodeInfo, settings: PolicySettings | None = None) -> None:
        super().__init__(node, settings)
        self._peak_cores = np.full(len(node.cells), np.nan)

    def decide(self, report: Report) -> Controls:
        awake = report[kpm.ASLEEP] == 0
        cells, throttled = np.flatnonzero(awake), report[kpm.CPU_THROTTLED] / 100
        # A throttled cell's peak is its quota, and hides what it needed.
        peak_cores = report[kpm.CPU_PEAK] * (1 + np.minimum(throttled, 0.3))
        self._peak_cores[awake] = np.fmax(peak_cores, 0.7 * self._peak_cores + 0.3 * peak_cores)[awake]

        cap = np.nan_to_num(report[kpm.MAX_MCS], nan=lte.MAX_UL_MCS)
        crowded = (report[kpm.PRB_UL] > 65) | (report[kpm.UL_MCS] > cap - 0.02)
        lower = ~crowded & (report[kpm.PRB_UL] < 55) & (report[kpm.UL_MCS] < cap - 0.1)
        wanted = np.clip(cap + crowded - lower, 0, lte.MAX_UL_MCS)
        changed = np.flatnonzero(awake & (wanted != cap))
        controls = Controls().set_max_mcs(changed, wanted[changed], "to decode with fewer iterations")

        shares = self._peak_cores[cells] + self.settings.margin_cores
        if shares.sum() <= self.node.pool_cores:
            return controls.set_cpu_share(cells, shares, "its recent peak use")
        limited = np.flatnonzero(~np.isnan(report[kpm.CPU_SHARE]))
        return controls.lift_cpu_share(limited, "the cells' peaks do not all fit, so they share the pool")
