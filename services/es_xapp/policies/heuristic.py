"""A reconstruction of the rule-based xApp of Liang et al. (arXiv 2405.10116)."""

import numpy as np
from pydantic import Field

from es_xapp.policies import estimate
from es_xapp.policies.idle import Idle
from es_xapp.policies.placement import Placement, measured_load
from leanric.arrays import Bools
from leanric.xapp import Controls, NodeInfo, PolicySettings, Report


class Heuristic(Idle):
    """Sleeps a lightly loaded cell if each of its UEs can move to a cell that stays within a load limit.

    A cell's load is its PRB use or its UEs over its capacity, whichever is higher. The defaults are tuned for the
    city; Liang et al. keep targets within 50%.
    """

    class Settings(Idle.Settings):
        sleep_load_pct: float = Field(50, ge=0, le=100)
        """Cells up to this load are considered for sleep."""
        target_load_pct: float = Field(62, gt=0, le=100)
        """No move takes a cell above this load."""
        review_s: float = Field(600, ge=0)
        """How often to look for cells to sleep."""

    measurements = estimate.MEASUREMENTS

    def __init__(self, node: NodeInfo, settings: PolicySettings | None = None) -> None:
        super().__init__(node, settings)
        self._estimate = estimate.Estimate(node)
        self._next_review_s = -np.inf

    def _sleep(self, report: Report, may_sleep: Bools, controls: Controls) -> None:
        if report.time_s < self._next_review_s:
            return
        self._next_review_s = report.time_s + self.settings.review_s
        self._estimate.learn(report)
        load = np.maximum(measured_load(report), self._load_pct / 100)
        placement = Placement(self._estimate, report, load, self._board.on, may_sleep)
        limit = self.settings.target_load_pct / 100
        for cell in sorted(np.flatnonzero(may_sleep).tolist(), key=placement.load):
            load_pct = 100 * placement.load(cell)
            if load_pct <= self.settings.sleep_load_pct and placement.evacuate(cell, limit, limit):
                self._board.switch(cell, f"it is at {load_pct:.0f}% load, and its UEs fit elsewhere", controls)
        placement.hand_over(controls)
