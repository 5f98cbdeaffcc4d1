"""Finds other cells for UEs, and keeps count of the load that each move shifts."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from es_xapp.policies.estimate import Estimate, ul_load, ul_need
from leanric import lte
from leanric.arrays import Bools, Floats
from leanric.xapp import Controls, Report, kpm

_CHOICES = 6


class _Option(NamedTuple):
    cell: int
    dl: float
    ul: float


def measured_load(report: Report) -> Floats:
    """[downlink or uplink, cells]: what each cell's UEs ask of it. Unlike PRB use, it goes past 1."""
    serving, cells = report[kpm.UE_CELL] + 1, len(report[kpm.ASLEEP])
    dl, ul_kbps = (np.bincount(serving, report[name], cells + 1)[1:] for name in (kpm.UE_PRB_DL, kpm.UE_DEMAND_UL))
    return np.fmax([dl / 100, ul_load(ul_kbps * 1.0, report[kpm.UL_SNR])], 0)


class Placement:
    """The moves of one decision. Only the UEs of the cells in `sources` can be moved."""

    def __init__(self, estimate: Estimate, report: Report, load: Floats, awake: Bools, sources: Bools) -> None:
        node, serving = estimate.node, report[kpm.UE_CELL]
        self._capacity = node.max_ues_per_cell
        self._open: list[bool] = awake.tolist()
        self._dl, self._ul = load.tolist()
        self._count: list[float] = report[kpm.CONNECTED].tolist()
        self._moves: dict[int, tuple[int, str]] = {}

        ues = np.flatnonzero(sources[serving] & (serving >= 0))
        cell, rsrp_dbm = report[kpm.UE_NEIGHBOURS][ues], report[kpm.UE_RSRP][ues]
        dl = estimate.dl_needs(report, ues, lte.activity(awake, np.minimum(load[0], 1)))
        cell_snr_db = estimate.cell_snr_db(report)
        ul = ul_need(report[kpm.UE_DEMAND_UL][ues, None], estimate.ul_snr_db(cell, rsrp_dbm), cell_snr_db[cell])
        own, usable = cell == serving[ues, None], awake[cell] & (rsrp_dbm >= node.min_rsrp_dbm)
        choices = _CHOICES if node.max_ues_per_cell > 4 * len(serving) / len(awake) else cell.shape[1]
        best = np.argsort(np.where(usable & ~own, dl + ul - 1e-9 * rsrp_dbm, np.inf))[:, :choices]
        rows = np.arange(len(ues))[:, None]
        columns = [
            np.where(usable & ~own, cell, -1)[rows, best].tolist(),
            dl[rows, best].tolist(),
            ul[rows, best].tolist(),
        ]
        self._options = dict(zip(ues.tolist(), zip(*columns, strict=True), strict=True))
        here = zip(
            serving[ues].tolist(), (report[kpm.UE_PRB_DL][ues] / 100).tolist(), (ul * own).sum(1).tolist(), strict=True
        )
        self._members: dict[int, dict[int, _Option]] = {}
        for ue, option in zip(ues.tolist(), map(_Option._make, here), strict=True):
            self._members.setdefault(option.cell, {})[ue] = option

    def load(self, cell: int) -> float:
        """The highest of downlink, uplink, and UEs over capacity."""
        return float(max(self._dl[cell], self._ul[cell], self._count[cell] / self._capacity))

    def evacuate(self, cell: int, limit: float, ue_limit: float = 1.0) -> bool:
        """Move all of a cell's UEs, each to where it takes least, or none if one finds no room."""
        members = self._members.get(cell, {})
        if len(members) != self._count[cell]:
            return False
        self._open[cell] = False
        moved: list[tuple[int, _Option, tuple[int, str] | None]] = []
        for ue in sorted(members, key=lambda ue: self._options[ue][0].count(-1), reverse=True):
            target = next((option for option in self._targets(ue) if self._fits(option, limit, ue_limit)), None)
            if target is None:
                self._undo(moved)
                self._open[cell] = True
                return False
            moved.append((ue, members[ue], self._moves.get(ue)))
            self._move(ue, cell, target, f"cell {cell} is going to sleep")
        return True

    def hand_over(self, controls: Controls) -> None:
        for reason, moves in groupby(sorted(self._moves.items(), key=lambda move: move[1][1]), lambda move: move[1][1]):
            ues, cells = zip(*((ue, cell) for ue, (cell, _) in moves), strict=True)
            controls.hand_over(ues, cells, reason)

    def _targets(self, ue: int) -> "map[_Option]":
        return map(_Option, *self._options[ue])

    def _fits(self, option: _Option, limit: float, ue_limit: float) -> bool:
        cell, dl, ul = option
        return bool(
            cell >= 0
            and self._open[cell]
            and self._dl[cell] + dl <= limit
            and self._ul[cell] + ul <= limit
            and self._count[cell] + 1 <= ue_limit * self._capacity
        )

    def _move(self, ue: int, source: int, target: _Option, reason: str) -> None:
        for (cell, dl, ul), sign in ((self._members[source].pop(ue), -1), (target, 1)):
            self._dl[cell] += sign * dl
            self._ul[cell] += sign * ul
            self._count[cell] += sign
        self._members.setdefault(target.cell, {})[ue] = target
        self._moves[ue] = target.cell, reason

    def _undo(self, moved: list[tuple[int, _Option, tuple[int, str] | None]]) -> None:
        for ue, home, earlier in moved:
            self._move(ue, self._moves[ue][0], home, "")
            if earlier:
                self._moves[ue] = earlier
            else:
                del self._moves[ue]
