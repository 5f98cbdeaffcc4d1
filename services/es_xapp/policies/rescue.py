"""Wakes cells when service is failing, going by the last report alone."""

import numpy as np

from es_xapp.policies.demand import Demand
from es_xapp.policies.switchboard import Switchboard
from es_xapp.policies.twin import Twin
from leanric.arrays import Bools, Floats
from leanric.xapp import Controls, Report, kpm

_ROUNDS = 3
_MEMORY, _BEARABLE = 0.75, 0.35  # so 35% too much is answered at once, and 10% too much after eight reports
_SURGE_FACTOR, _SURGE_UES, _SURGE_STEPS = 2, 18, 3
_SURGE_PRICE, _SURGE_BLUR = 10, 0.12


class Rescue:
    """Steering absorbs a passing peak, so only a surge, or overload that is severe or that lasts, wakes a cell."""

    def __init__(self, twin: Twin, board: Switchboard, demand: Demand) -> None:
        self._twin, self._board, self._demand = twin, board, demand
        self._strain: Floats = np.zeros(len(board.on))
        self._last_kbps: Floats = np.zeros(0)
        self._surged, self._surge_step = np.zeros(0, dtype=bool), -_SURGE_STEPS

    def wake(self, report: Report, load: Floats, price_w: float, unit_w: float, controls: Controls) -> None:
        board, on = self._board, self._board.on.copy()
        self._cover(report, on, controls)
        self._strain = _MEMORY * self._strain + np.maximum(np.maximum(load[0] - 1, load[1] - 0.92), 0)
        strained, blur = self._strain > _BEARABLE, 0.0
        if (surging := self._surging(report)) is not None:
            # Nothing is known of the new demand but this report, so buy a wide margin.
            strained, price_w, blur = strained | surging, price_w * _SURGE_PRICE, _SURGE_BLUR
        if not strained.any() or not (~on & board.free).any():
            return
        strained |= load.max(axis=0) > 1
        self._strain[strained] = 0
        samples, dl_load = self._twin.sample(report), load[0]
        for _ in range(_ROUNDS):
            outlook = self._twin.assess(samples, on, dl_load, price_w, blur)
            relieves = np.bincount(outlook.cell, outlook.shift * strained[outlook.partner], len(on)) > 0.05
            woken = outlook.apart((-outlook.gain_w(price_w) / unit_w - 1) * (relieves & ~on & board.free))
            if not woken:
                return
            for cell in woken:
                board.switch(cell, "demand is surging" if blur else outlook.reason(cell, sleep=False), controls)
            on[woken], dl_load = True, outlook.load[0]

    def _cover(self, report: Report, on: Bools, controls: Controls) -> None:
        """Wake the strongest sleeping cell of each UE that has none, and mark it in `on`."""
        stranded = np.flatnonzero(report[kpm.UE_CELL] < 0)
        if not stranded.size:
            return
        cells, rsrp_dbm = report[kpm.UE_NEIGHBOURS][stranded], report[kpm.UE_RSRP][stranded]
        helps = (~on & self._board.free)[cells] & (rsrp_dbm >= self._twin.node.min_rsrp_dbm)
        for row in np.flatnonzero(helps.any(axis=1)):
            if not on[cells[row, helps[row]]].any():
                cell = int(cells[row, np.where(helps[row], rsrp_dbm[row], -np.inf).argmax()])
                on[cell] = True
                self._board.switch(cell, f"UE {stranded[row]} has no cell", controls)

    def _surging(self, report: Report) -> Bools | None:
        """For a few reports after most UEs of a district ask far more at once: the cells of all UEs that did.

        Both directions must jump, because downlink demand alone does so whenever link rates change.
        """
        serving, cells = report[kpm.UE_CELL], len(self._strain)
        kbps = np.array([report[kpm.UE_DEMAND_DL], report[kpm.UE_DEMAND_UL]])
        last_kbps, self._last_kbps = self._last_kbps, kbps
        if last_kbps.shape != kbps.shape:
            self._surge_step = -_SURGE_STEPS
            return None
        jumped = (kbps >= _SURGE_FACTOR * last_kbps).all(axis=0) & kbps.any(axis=0) & (serving >= 0)
        jumps = np.bincount(serving[jumped], minlength=cells)
        if jumps[jumps >= np.maximum(0.45 * report[kpm.CONNECTED], _SURGE_UES / 3)].sum() >= _SURGE_UES:
            self._surged, self._surge_step = jumped, report.step
            rsrp_dbm = report[kpm.UE_RSRP][jumped]
            self._board.hold_awake(report[kpm.UE_NEIGHBOURS][jumped][rsrp_dbm.max(axis=1)[:, None] - rsrp_dbm < 10])
            self._demand.multiply(jumped, float(kbps[:, jumped].sum() / max(last_kbps[:, jumped].sum(), 1e-9)))
        if report.step - self._surge_step >= _SURGE_STEPS:
            return None
        return np.bincount(serving[self._surged] + 1, minlength=cells + 1)[1:] > 1
