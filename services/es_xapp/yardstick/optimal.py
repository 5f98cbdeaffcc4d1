"""The yardstick: the set of cells that HiGHS finds."""

import numpy as np

from es_xapp.planning import exact
from leanric.study.reference import Reference
from leanric.study.snapshot import Snapshot
from leanric.xapp import Controls, Report, kpm


class Optimal(Reference):
    measurements = (kpm.ASLEEP, kpm.UE_CELL, kpm.UE_NEIGHBOURS, kpm.UE_RSRP)

    def decide(self, report: Report) -> Controls:
        if report.step > 1:
            return Controls()
        rsrp_dbm = np.full((len(report[kpm.UE_CELL]), len(self.node.cells)), np.nan)
        np.put_along_axis(rsrp_dbm, report[kpm.UE_NEIGHBOURS], report[kpm.UE_RSRP], axis=1)
        on, serving, _ = exact.plan(Snapshot(rsrp_dbm, self.node.min_rsrp_dbm, self.node.max_ues_per_cell))
        ues = np.flatnonzero(serving >= 0)
        return Controls().hand_over(ues, serving[ues], "the optimum").sleep(np.flatnonzero(~on), "the optimum")
