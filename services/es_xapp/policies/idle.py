"""The paper's baseline: sleep every cell that has no UE."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from es_xapp.policies.estimate import filled
from es_xapp.policies.switchboard import Switchboard
from leanric.arrays import Bools, Floats
from leanric.xapp import Controls, NodeInfo, Policy, PolicySettings, Report, kpm

_NEARLY_AS_STRONG_DB = 6


class Idle(Policy):
    """The paper's UEs stand still, so it never wakes a cell. Here one wakes for a UE in outage or a busy neighbour."""

    class Settings(PolicySettings):
        wake_load_pct: float = Field(83, gt=0, le=100)
        """A cell above this PRB use gets a neighbour woken."""
        smoothing_s: float = Field(60, ge=0)
        """PRB use is averaged over about this long."""
        hold_s: float = Field(3600, ge=0)
        """A cell that woke stays on at least this long."""

    measurements: ClassVar[tuple[str, ...]] = (
        *(kpm.ASLEEP, kpm.PRB_DL, kpm.PRB_UL, kpm.CONNECTED),
        *(kpm.UE_CELL, kpm.UE_PRB_DL, kpm.UE_NEIGHBOURS, kpm.UE_RSRP),
    )

    def __init__(self, node: NodeInfo, settings: PolicySettings | None = None) -> None:
        super().__init__(node, settings)
        self._board = Switchboard(len(node.cells))
        self._load_pct: Floats = np.zeros((2, len(node.cells)))
        """[downlink or uplink, cells]"""

    def decide(self, report: Report) -> Controls:
        report, board, controls = filled(report), self._board, Controls()
        board.observe(report)
        weight = self.node.period_s / (self.node.period_s + self.settings.smoothing_s)
        self._load_pct += weight * (np.stack([report[kpm.PRB_DL], report[kpm.PRB_UL]]) - self._load_pct)
        if not board.on.all():
            self._wake(report, ~board.on & board.free, controls)
        rested = report.time_s - board.switched_s >= self.settings.hold_s
        self._sleep(report, board.on & board.free & rested & ~self.guidance.stay_on, controls)
        return controls

    def _sleep(self, report: Report, may_sleep: Bools, controls: Controls) -> None:
        for cell in np.flatnonzero(may_sleep & (report[kpm.CONNECTED] == 0)).tolist():
            self._board.switch(cell, "it has no UEs", controls)

    def _wake(self, report: Report, asleep: Bools, controls: Controls) -> None:
        serving, neighbours, rsrp_dbm = report[kpm.UE_CELL], report[kpm.UE_NEIGHBOURS], report[kpm.UE_RSRP]
        woken: dict[int, str] = {}
        for ue in np.flatnonzero(serving < 0):
            heard_dbm = np.where(asleep[neighbours[ue]], rsrp_dbm[ue], -np.inf)
            if heard_dbm.max() >= self.node.min_rsrp_dbm:
                woken[neighbours[ue, heard_dbm.argmax()]] = f"UE {ue} has no cell"

        load_pct = self._load_pct.max(axis=0)
        for busy in np.flatnonzero(load_pct > self.settings.wake_load_pct):
            ues = np.flatnonzero(serving == busy)
            cells, heard_dbm = neighbours[ues], rsrp_dbm[ues]
            own_dbm = heard_dbm[cells == busy][:, None]
            takes = asleep[cells] & (heard_dbm >= np.maximum(own_dbm - _NEARLY_AS_STRONG_DB, self.node.min_rsrp_dbm))
            if takes.any():
                relief = np.bincount(cells.ravel(), (takes * report[kpm.UE_PRB_DL][ues, None]).ravel())
                woken[int(relief.argmax())] = f"cell {busy} is at {load_pct[busy]:.0f}% load"
                self._load_pct[:, busy] *= 0.8  # give the wake time to show
        for cell, reason in woken.items():
            self._board.switch(cell, reason, controls)
