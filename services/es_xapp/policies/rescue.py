"""Wakes cells when service is failing, going by the last report alone."""

import numpy as np

from es_xapp.policies.switchboard import Switchboard
from es_xapp.policies.twin import Twin
from leanric.arrays import Floats
from leanric.xapp import Controls, Report, kpm

_ROUNDS = 3
_MEMORY, _BEARABLE = 0.75, 0.35  # so 35% too much is answered at once, and 10% too much after eight reports


class Rescue:
    """Steering absorbs a passing peak, so only overload that is severe or that lasts wakes a cell."""

    def __init__(self, twin: Twin, board: Switchboard) -> None:
        self._twin, self._board = twin, board
        self._strain: Floats = np.zeros(len(board.on))

    def wake(self, report: Report, load: Floats, price_w: float, unit_w: float, controls: Controls) -> None:
        board, on = self._board, self._board.on.copy()
        stranded = np.flatnonzero(report[kpm.UE_CELL] < 0)
        if stranded.size:
            cells, rsrp_dbm = report[kpm.UE_NEIGHBOURS][stranded], report[kpm.UE_RSRP][stranded]
            helps = (~on & board.free)[cells] & (rsrp_dbm >= self._twin.node.min_rsrp_dbm)
            for row in np.flatnonzero(helps.any(axis=1)):
                if not on[cells[row, helps[row]]].any():
                    cell = int(cells[row, np.where(helps[row], rsrp_dbm[row], -np.inf).argmax()])
                    on[cell] = True
                    board.switch(cell, f"UE {stranded[row]} has no cell", controls)

        self._strain = _MEMORY * self._strain + np.maximum(np.maximum(load[0] - 1, load[1] - 0.92), 0)
        if self._strain.max() <= _BEARABLE or not (~on & board.free).any():
            return
        # Once one cell needs help, so do all that are overloaded: a surge covers a district.
        strained = (self._strain > _BEARABLE) | (load.max(axis=0) > 1)
        self._strain[strained] = 0
        samples, dl_load = self._twin.sample(report), load[0]
        for _ in range(_ROUNDS):
            outlook = self._twin.assess(samples, on, dl_load, price_w, 0)
            relieves = np.bincount(outlook.cell, outlook.shift * strained[outlook.partner], len(on)) > 0.05
            woken = outlook.apart((-outlook.gain_w(price_w) / unit_w - 1) * (relieves & ~on & board.free))
            if not woken:
                return
            for cell in woken:
                board.switch(cell, outlook.reason(cell, sleep=False), controls)
            on[woken], dl_load = True, outlook.load[0]
