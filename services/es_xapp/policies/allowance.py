"""Prices a failing UE so that sleeping costs no more service than the operator allows."""

import math

import numpy as np

from es_xapp.policies.risk import ul_risk
from leanric.arrays import Bools, Floats, Ints
from leanric.xapp import Report, kpm

_SETTLING_S = 6 * 3600.0
_LOST_BITS_PER_MISS = 0.6  # equal service allows fewer lost bits than misses of QoS


class Allowance:
    """An integral controller: the price doubles about every 80 minutes in which twice the allowance is spent."""

    def __init__(self, qos_loss_pct: float, target_bytes: Floats) -> None:
        self._allowed, self._target_bytes = qos_loss_pct / 100, target_bytes
        self._debt = np.zeros(2)
        """For QoS and for bits."""

    @property
    def factor(self) -> float:
        return math.exp(self._debt.max())

    def spend(self, seconds: float, report: Report, load: Floats) -> None:
        """Only overload that a sleeping cell could have spared is counted, and no fault of the CPU."""
        spent = np.zeros(2)
        serving = report[kpm.UE_CELL]
        busy = (load[0] > 1) | (report[kpm.UL_BUFFER_MET] < 99.8)
        if len(serving) and busy.any():
            ues = np.flatnonzero(busy[serving] & (serving >= 0))
            cell, need = serving[ues], report[kpm.UE_PRB_DL][ues] / 100
            neighbours, rsrp_dbm = report[kpm.UE_NEIGHBOURS][ues], report[kpm.UE_RSRP][ues]
            strongest = np.fmax.reduce(rsrp_dbm, axis=1, keepdims=True)
            guest = ((rsrp_dbm > strongest - 3) & (report[kpm.ASLEEP][neighbours] == 1)).any(axis=1)
            ours = np.bincount(cell, guest, len(busy))[cell] > 0
            starved = _starved(need, cell) if load[0].max() > 1 else 0
            late = np.fmax(1 - report[kpm.UL_BUFFER_MET] / 100, 0)
            unthrottled = ul_risk(load[1], report[kpm.UL_OFFERED], self._target_bytes, 0)
            late = np.where(report[kpm.CPU_THROTTLED] > 0, np.minimum(late, unthrottled), late)[cell]
            lost = 1 - 1 / np.maximum(load[0, cell], 1)
            demand = np.fmax(report[kpm.UE_DEMAND_DL], 0)
            spent[0] = np.maximum(starved, late) @ ours / len(serving)
            spent[1] = (lost * demand[ues]) @ ours / max(demand.sum(), 1e-9) / _LOST_BITS_PER_MISS
        self._debt = np.clip(self._debt + (spent / self._allowed - 1) * (seconds / _SETTLING_S), -1.5, 3)


def _starved(need: Floats, cell: Ints) -> Bools:
    """Round robin serves a UE in full if its cell could give everyone as much as that, or what they ask."""
    order = np.lexsort((need, cell))
    need, cell = need[order], cell[order]
    before = np.cumsum(need) - need
    first, end = np.searchsorted(cell, cell), np.searchsorted(cell, cell, side="right")
    starved = np.empty(len(need), dtype=bool)
    starved[order] = before - before[first] + need * (end - np.arange(len(need))) > 1
    return starved
