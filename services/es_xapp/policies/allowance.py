"""Prices a failing UE so that sleeping costs about as much service as the operator allows."""

import math

import numpy as np

from es_xapp.policies.risk import ul_risk
from leanric.arrays import Bools, Floats, Ints
from leanric.xapp import NodeInfo, Report, kpm

_SETTLING_S, _YOUTH_S, _GROWN_S = 6 * 3600.0, 1200.0, 36 * 3600.0
_SHARES = np.array([1, 0.5, 0.1])
"""Of the allowance, for missed QoS, lost bits and outage: the proportions of equal service."""


class Allowance:
    """An integral controller: the price doubles in four hours of spending twice the allowance."""

    def __init__(self, node: NodeInfo, qos_loss_pct: float) -> None:
        self._node, self._allowed = node, _SHARES * qos_loss_pct / 100
        self.debt: Floats = np.zeros(len(_SHARES))
        self.age_s = 0.0

    @property
    def factor(self) -> float:
        """A young run has saved up nothing yet, so it starts dear and takes any debt harder."""
        debt, age_s = float(self.debt.max()), self.age_s + _YOUTH_S
        return math.exp(min(max(debt, debt * _GROWN_S / age_s) if debt > 0 else debt, 3) + 0.8 * _YOUTH_S / age_s)

    def spend(self, report: Report, load: Floats) -> None:
        """Only what a sleeping cell could have spared is counted, and no fault of the CPU."""
        serving, spent = report[kpm.UE_CELL], np.zeros(len(_SHARES))
        late = 1 - report[kpm.UL_BUFFER_MET] / 100
        throttled = report[kpm.CPU_THROTTLED] > 0
        if throttled.any():
            expected = ul_risk(load[1], report[kpm.UL_OFFERED], self._node.cells.buffer_target_bytes, 0)
            late = np.where(throttled, np.minimum(late, expected), late)
        ues = np.flatnonzero(((load[0] > 1) | (late > 0.002))[serving] | (serving < 0))
        if ues.size:
            cell, rsrp_dbm = serving[ues], report[kpm.UE_RSRP][ues]
            asleep = report[kpm.ASLEEP].take(report[kpm.UE_NEIGHBOURS][ues]) == 1
            # A guest hears a sleeping cell about as well as any.
            guest = np.fmax.reduce(np.where(asleep, rsrp_dbm, -np.inf), axis=1, initial=-np.inf)
            guest = guest >= np.fmax.reduce(rsrp_dbm - 3, axis=1, initial=self._node.min_rsrp_dbm)
            ours = (np.bincount(cell + 1, guest)[cell + 1] > 0) & (cell >= 0)
            spent[2] = np.count_nonzero(guest & (cell < 0)) / len(serving)
            ues, cell = ues[ours], cell[ours]
            missed = late[cell]
            if load.max() > 1:
                missed = np.maximum(missed, _starved(report[kpm.UE_PRB_DL][ues] / 100, cell))
                demand = np.fmax([report[kpm.UE_DEMAND_DL], report[kpm.UE_DEMAND_UL]], 1e-9)
                lost = demand[:, ues] * (1 - 1 / np.maximum(load[:, cell], 1))
                spent[1] = (lost.sum(axis=1) / demand.sum(axis=1)).max()
            spent[0] = missed.sum() / len(serving)
        self.age_s += self._node.period_s
        self.debt = np.clip(self.debt + (spent / self._allowed - 1) * (self._node.period_s / _SETTLING_S), -1.5, 3)


def _starved(need: Floats, cell: Ints) -> Bools:
    """Round robin serves a UE in full if its cell could give everyone as much as that, or what they ask."""
    order = np.lexsort((need, cell))
    need, cell = need[order], cell[order]
    before = np.cumsum(need) - need
    first, end = np.searchsorted(cell, cell), np.searchsorted(cell, cell, side="right")
    starved = np.empty(len(need), dtype=bool)
    starved[order] = before - before[first] + need * (end - np.arange(len(need))) > 1
    return starved
