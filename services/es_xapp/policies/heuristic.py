"""A reconstruction of the rule-based xApp of Liang et al. (arXiv 2405.10116)."""

import numpy as np
from pydantic import Field

from es_xapp.policies.idle import Idle
from leanric import lte
from leanric.arrays import Bools, Floats, Ints
from leanric.xapp import Controls, Report, kpm


class Heuristic(Idle):
    """Sleeps a lightly loaded cell if each of its UEs can move to a cell that stays within a load limit.

    A cell's load is its PRB use or its UEs over its capacity, whichever is higher.
    """

    class Settings(Idle.Settings):
        sleep_load_pct: float = Field(30, ge=0, le=100)
        """Cells up to this load are considered for sleep."""
        target_load_pct: float = Field(50, gt=0, le=100)
        """No move takes a cell above this load."""
        review_s: float = Field(120, ge=0)
        """How often to look for cells to sleep."""

    measurements = (*Idle.measurements, kpm.UE_DEMAND_DL)
    _next_review_s = -np.inf

    def _sleep(self, report: Report, may_sleep: Bools, controls: Controls) -> None:
        if report.time_s < self._next_review_s:
            return
        self._next_review_s = report.time_s + self.settings.review_s
        serving, awake = report[kpm.UE_CELL].copy(), report[kpm.ASLEEP] == 0
        # [PRB use or UEs over capacity, cells], in percent
        load_pct = np.stack([np.maximum(report[kpm.PRB_DL], report[kpm.PRB_UL]), report[kpm.CONNECTED] * self._ue_pct])
        for cell in np.argsort(load_pct.max(axis=0), kind="stable"):
            own_pct = load_pct[:, cell].max()
            if not may_sleep[cell] or own_pct > self.settings.sleep_load_pct:
                continue
            awake[cell] = False
            ues, after_pct = np.flatnonzero(serving == cell), load_pct.copy()
            targets = self._place(report, ues, awake, after_pct)
            if targets is None:
                awake[cell] = True
                continue
            serving[ues], load_pct = targets, after_pct
            controls.sleep(cell, f"it is at {own_pct:.0f}% load, and its {len(ues)} UEs fit elsewhere")
        moved = np.flatnonzero(serving != report[kpm.UE_CELL])
        controls.hand_over(moved, serving[moved], "its cell is going to sleep")

    @property
    def _ue_pct(self) -> float:
        return 100 / self.node.max_ues_per_cell

    def _place(self, report: Report, ues: Ints, awake: Bools, load_pct: Floats) -> list[int] | None:
        """A cell for each UE, where it takes the fewest PRBs, adding to `load_pct`. None if one finds no room."""
        neighbours = report[kpm.UE_NEIGHBOURS][ues]
        usable = awake[neighbours] & (report[kpm.UE_RSRP][ues] >= self.node.min_rsrp_dbm)
        needs_pct = np.where(usable, self._needs_pct(report, ues, awake * load_pct[0] / 100, awake), np.inf)
        targets = []
        for cells, need_pct in zip(neighbours, needs_pct, strict=True):
            after_pct = np.maximum(load_pct[0, cells] + need_pct, load_pct[1, cells] + self._ue_pct)
            fits = np.flatnonzero(after_pct <= self.settings.target_load_pct)
            if not fits.size:
                return None
            best = fits[need_pct[fits].argmin()]
            load_pct[:, cells[best]] += need_pct[best], self._ue_pct
            targets.append(cells[best])
        return targets

    def _needs_pct(self, report: Report, ues: Ints, load: Floats, awake: Bools) -> Floats:
        """[UEs, neighbours]: the PRBs that a UE would take in each cell, under the others' present load."""
        neighbours = report[kpm.UE_NEIGHBOURS][ues]
        signal_mw = 10 ** (report[kpm.UE_RSRP][ues] / 10)
        heard_mw = signal_mw * lte.activity(awake, np.minimum(load, 1))[neighbours]
        frequency = self.node.cells.frequency_ghz[neighbours]
        rivals = (frequency[:, :, None] == frequency[:, None, :]) & ~np.eye(neighbours.shape[1], dtype=bool)
        sinr = signal_mw / (10 ** (self.node.noise_dbm / 10) + (rivals * heard_mw[:, None, :]).sum(axis=2))
        rate_bps = np.interp(sinr, [0, *lte.CQI_SINR], [1, *lte.CQI_RATE_BPS])
        return np.asarray(1e5 * report[kpm.UE_DEMAND_DL][ues, None] / rate_bps)
