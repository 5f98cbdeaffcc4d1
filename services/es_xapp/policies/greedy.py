"""All of `cell-dqn` but its learning: each cell is scored by what the twin says its sleep is worth now."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from es_xapp.policies import estimate
from es_xapp.policies.allowance import Allowance
from es_xapp.policies.demand import Demand
from es_xapp.policies.placement import Placement, measured_load
from es_xapp.policies.rescue import Rescue
from es_xapp.policies.seating import seat, seats_bind
from es_xapp.policies.steering import Steering
from es_xapp.policies.switchboard import Switchboard
from es_xapp.policies.twin import Outlook, Twin
from leanric.arrays import Floats
from leanric.xapp import Controls, NodeInfo, Policy, PolicySettings, Report, kpm

SLEEP_MARGIN, _WAKE_MARGIN = 0.25, 0.5
"""The score that a switch must gain."""
_FIRST_SAMPLINGS = 3
_FIRST_PRICE = 14.0  # of one cell's share of the UEs failing, in typical sleeps
_BLUR = 0.09  # how far a cell's load strays from its forecast
_MOVING_UE_LIMIT = 0.75  # of a cell's capacity, which leaves room for UEs that walk in


class Greedy(Policy):
    """Each report: wake cells if service is failing, and steer UEs. Each review: switch cells for watts."""

    class Settings(PolicySettings):
        qos_loss_pct: float = Field(0.5, gt=0, le=100)
        """The points of `qos_met_pct` that sleeping aims to cost."""
        sleeps_per_day: int = Field(6, ge=1, le=1000)
        """No cell is put to sleep more often, in any 24 hours."""
        hold_s: float = Field(1200, ge=0)
        """A cell stays as it was switched this long, unless service fails."""
        review_s: float = Field(240, ge=0)
        """How often to sample demand and look for cells to switch."""
        carrier_preference_db: float = Field(6, ge=0, le=40)
        """How strongly the node spreads UEs over a site's carriers."""

    measurements: ClassVar[tuple[str, ...]] = (
        *estimate.MEASUREMENTS,
        *(kpm.UL_BUFFER_MET, kpm.UL_OFFERED, kpm.CPU_THROTTLED),
    )

    def __init__(self, node: NodeInfo, settings: PolicySettings | None = None) -> None:
        super().__init__(node, settings)
        self.estimate = estimate.Estimate(node)
        self.twin = Twin(self.estimate, self.settings.carrier_preference_db)
        self.demand = Demand()
        self.board = Switchboard(len(node.cells), self.settings.sleeps_per_day)
        self.allowance = Allowance(node, self.settings.qos_loss_pct)
        self.unit_w = max(float(np.mean(node.cells.idle_w - node.cells.sleep_w)), 1e-3)
        """What a typical sleep saves. Scores are multiples of it, so they fit any power model."""
        self.price_w = 0.0
        """What one failing UE is worth."""
        self._rescue, self._steering = Rescue(self.twin, self.board, self.demand), Steering(self.estimate)
        self._next_sampling_s, self._review_due = -np.inf, False

    def decide(self, report: Report) -> Controls:
        """Sampling, reviewing and steering take turns, which keeps every decision short."""
        report = estimate.filled(report)
        controls, load = Controls(), measured_load(report)
        self.board.observe(report)
        self.allowance.spend(report, load)
        ues_per_cell = max(len(report[kpm.UE_CELL]), 1) / len(self.node.cells)
        self.price_w = _FIRST_PRICE * self.allowance.factor * self.unit_w / ues_per_cell
        self._review_due |= self.board.changed

        self._rescue.wake(report, load, self.price_w, self.unit_w, controls)
        if controls:
            return controls
        starting = len(self.demand) < _FIRST_SAMPLINGS
        sampling = starting or (report.time_s >= self._next_sampling_s and not self._review_due)
        if sampling:
            self._next_sampling_s, self._review_due = report.time_s + self.settings.review_s, True
            self.estimate.learn(report)
            self.demand.add(report.time_s, self.twin.sample(report))
        if self._review_due and (starting or not sampling):
            self._review_due = False
            self._review(report, load, controls)
        else:
            self._steering.steer(report, load, self.price_w, self.unit_w, controls)
        return controls

    def score(self, report: Report, load: Floats, outlook: Outlook) -> Floats:
        """[cells]: how much better a cell is asleep than awake, in typical sleeps."""
        return outlook.gain_w(self.price_w) / self.unit_w

    def _review(self, report: Report, load: Floats, controls: Controls) -> None:
        board, on = self.board, self.board.on
        allowed = board.free & (report.time_s - board.switched_s >= self.settings.hold_s)
        allowed &= ~on | ((board.sleeps_left > 0) & ~self.guidance.stay_on)
        if self.demand.still and seats_bind(self.node, report, load):
            if len(self.demand) > 1:
                seat(self.node, report, board, allowed, controls)
            return

        outlook = self.twin.assess(self.demand.forecast, on, load[0], self.price_w, _BLUR * (1 + 1 / len(self.demand)))
        self._steering.harm_w = outlook.harm_w
        score = self.score(report, load, outlook)
        # The fewer sleeps a cell has left today, the better a switch must be.
        scarcity = 1 + 2 * (1 - board.sleeps_left / self.settings.sleeps_per_day) ** 2
        worth = allowed * np.where(on, score - SLEEP_MARGIN * scarcity, -score - _WAKE_MARGIN * scarcity)
        last = on & self.guidance.sleep_last
        if (worth[on & ~last] > 0).any():
            worth[last] = 0

        chosen = outlook.apart(worth)
        for cell in chosen:
            if not on[cell]:
                board.switch(cell, outlook.reason(cell, sleep=False), controls)
        if sleeps := [cell for cell in chosen if on[cell]]:
            placement = Placement(self.estimate, report, load, on, np.isin(np.arange(len(on)), sleeps))
            for cell in sleeps:
                if placement.evacuate(cell, 1.0, _MOVING_UE_LIMIT):
                    board.switch(cell, outlook.reason(cell, sleep=True), controls)
            placement.hand_over(controls)
