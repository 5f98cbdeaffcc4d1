"""All of `cell-dqn` but its learning: each cell is scored by what the twin says its sleep is worth now."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from pydantic import Field

from es_xapp.policies import estimate
from es_xapp.policies.allowance import Allowance
from es_xapp.policies.demand import Demand
from es_xapp.policies.placement import Placement, measured_load
from es_xapp.policies.switchboard import Switchboard
from es_xapp.policies.twin import Outlook, Twin
from leanric.arrays import Bools, Floats
from leanric.xapp import Controls, NodeInfo, Policy, PolicySettings, Report, kpm

_FIRST_SAMPLINGS = 3
_RESCUE_ROUNDS = 4


class Greedy(Policy):
    """Each report: wake cells if service is failing, and move UEs off busy cells. Each review: switch for watts."""

    class Settings(PolicySettings):
        qos_loss_pct: float = Field(0.6, gt=0, le=100)
        """The points of `qos_met_pct` that sleeping may cost."""
        sleeps_per_day: int = Field(6, ge=1, le=1000)
        """No cell is put to sleep more often, in any 24 hours."""
        hold_s: float = Field(1200, ge=0)
        """A cell stays as it was switched this long, unless service fails."""
        review_s: float = Field(240, ge=0)
        """How often to sample demand and look for cells to switch."""
        relief_load_pct: float = Field(78, gt=0, le=100)
        """UEs are moved off a cell above this load."""
        carrier_preference_db: float = Field(6, ge=0, le=40)
        """How strongly the node spreads UEs over a site's carriers."""
        blur: float = 0.09
        price: float = 14
        margin: float = 0.25
        wmargin: float = 0.5
        dl: float = 0.9
        ul: float = 0.75
        dear: float = 1
        size: int = 6
        strain: float = 0.35

    measurements: ClassVar[tuple[str, ...]] = (
        *estimate.MEASUREMENTS,
        kpm.UL_BUFFER_MET,
        kpm.UL_OFFERED,
        kpm.CPU_THROTTLED,
    )

    def __init__(self, node: NodeInfo, settings: PolicySettings | None = None) -> None:
        super().__init__(node, settings)
        self.estimate = estimate.Estimate(node)
        self.twin = Twin(self.estimate, self.settings.carrier_preference_db)
        self.demand = Demand(self.settings.size)
        self.board = Switchboard(len(node.cells), self.settings.sleeps_per_day)
        self.unit_w = max(float(np.mean(node.cells.idle_w - node.cells.sleep_w)), 1e-3)
        """What a typical sleep saves. Scores are multiples of it, so they fit any power model."""
        self.price_w = 0.0
        self._allowance = Allowance(self.settings.qos_loss_pct, node.cells.buffer_target_bytes)
        self._strain = np.zeros(len(node.cells))
        self._next_sampling_s = self._steer_from_s = -np.inf
        self.n = [0, 0, 0, 0]

    def decide(self, report: Report) -> Controls:
        controls, load = Controls(), measured_load(report)
        self.board.observe(report)
        self._allowance.spend(self.node.period_s, report, load)
        ues_per_cell = max(len(report[kpm.UE_CELL]), 1) / len(self.node.cells)
        self.price_w = self.settings.price * self._allowance.factor * self.unit_w / ues_per_cell

        due = report.time_s >= self._next_sampling_s or len(self.demand) < _FIRST_SAMPLINGS
        if self._rescue(report, load, controls):
            return controls
        if due:
            self._next_sampling_s = report.time_s + self.settings.review_s
            self.estimate.learn(report)
            self.demand.add(report.time_s, self.twin.sample(report))
        sleeps = self._review(report, load, controls) if due or self.board.changed else {}
        self._steer(report, load, sleeps, controls)
        return controls

    def score(self, report: Report, load: Floats, outlook: Outlook) -> Floats:
        """[cells]: how much better a cell is asleep than awake, in typical sleeps."""
        return outlook.gain_w(self.price_w) / self.unit_w

    def _review(self, report: Report, load: Floats, controls: Controls) -> dict[int, str]:
        """Wake the cells that will be needed, and return those that should sleep, each with its reason."""
        board, on = self.board, self.board.on
        self.n[0] += 1
        blur = self.settings.blur * (1 + 1 / len(self.demand))
        outlook = self.twin.assess(self.demand.forecast(), on, load[0], self.price_w, blur)
        score = self.score(report, load, outlook)
        # The fewer sleeps a cell has left today, the better a switch must be.
        scarcity = 1 + 2 * (1 - board.sleeps_left / self.settings.sleeps_per_day) ** 2
        worth = np.where(on, score - self.settings.margin * scarcity, -score - self.settings.wmargin * scarcity)
        allowed = board.free & (report.time_s - board.switched_s >= self.settings.hold_s)
        allowed &= ~on | ((board.sleeps_left > 0) & ~self.guidance.stay_on)
        last = on & self.guidance.sleep_last
        if (allowed & on & ~last & (worth > 0)).any():
            allowed &= ~last
        sleeps = {}
        for cell in _apart(outlook, worth * allowed):
            if on[cell]:
                busiest_pct = 100 * outlook.worst[:, cell].max()
                sleeps[cell] = (
                    f"it saves {outlook.saved_w[cell]:.0f} W, and leaves its neighbours at {busiest_pct:.0f}% load at most"
                )
            else:
                self.n[1] += 1
                board.switch(cell, _wake_reason(outlook, cell), controls)
        return sleeps

    def _rescue(self, report: Report, load: Floats, controls: Controls) -> bool:
        """Wake cells for overload that is severe or lasts, and for UEs with no cell, going by this report alone."""
        board, woken = self.board, len(controls)
        self._strain = 0.75 * self._strain + np.maximum(np.maximum(load[0] - 1, load[1] - 0.92), 0)
        strained, on = self._strain > self.settings.strain, board.on.copy()
        for ue in np.flatnonzero(report[kpm.UE_CELL] < 0)[: len(on)]:
            cells = report[kpm.UE_NEIGHBOURS][ue][report[kpm.UE_RSRP][ue] >= self.node.min_rsrp_dbm]
            if (on == board.on)[cells].all() and (helpful := ~on & board.free)[cells].any():
                cell = report[kpm.UE_NEIGHBOURS][
                    ue, np.nanargmax(np.where(helpful[report[kpm.UE_NEIGHBOURS][ue]], report[kpm.UE_RSRP][ue], np.nan))
                ]
                on[cell] = True
                board.switch(int(cell), f"UE {ue} has no cell", controls)
        if strained.any() and (~on & board.free).any():
            self.n[2] += 1
            self._strain[strained] = 0
            samples, dl_load = self.twin.sample(report), load[0]
            for _ in range(_RESCUE_ROUNDS):
                outlook = self.twin.assess(samples, on, dl_load, self.price_w, 0)
                helps = np.bincount(outlook.cell, outlook.shift * strained[outlook.partner], len(on)) > 0.05
                cells = list(
                    _apart(outlook, (-outlook.gain_w(self.price_w) / self.unit_w - 1) * (helps & ~on & board.free))
                )
                for cell in cells:
                    self.n[3] += 1
                    board.switch(cell, _wake_reason(outlook, cell), controls)
                if not cells:
                    break
                on[cells], dl_load = True, outlook.load[0]
        return len(controls) > woken

    def _steer(self, report: Report, load: Floats, sleeps: dict[int, str], controls: Controls) -> None:
        """Sleep the cells whose UEs all fit elsewhere now, and take the peaks off busy cells."""
        limits = self.settings.dl, self.settings.ul
        busy = np.flatnonzero((load[0] > limits[0]) | (load[1] > limits[1])) if not len(controls) else []
        if not sleeps and not len(busy):
            return
        sources = np.zeros(load.shape[1], dtype=bool)
        sources[[*sleeps, *busy]] = True
        placement = Placement(self.estimate, report, load, self.board.on, sources)
        for cell, reason in sleeps.items():
            if placement.evacuate(cell, 1.0) is not None:
                self.board.switch(cell, reason, controls)
        for cell in busy:
            placement.relieve(int(cell), *limits, self.settings.dear)
        placement.hand_over(controls)


def _apart(outlook: Outlook, worth: Floats) -> Iterator[int]:
    """The cells worth switching, best first, less those whose outlook an earlier one would change."""
    large = outlook.shift > 0.04
    cells, partners = outlook.cell[large], outlook.partner[large].tolist()
    starts = np.searchsorted(cells, np.arange(len(worth) + 1)).tolist()
    touched: set[int] = set()
    for cell in np.argsort(-worth, kind="stable")[: np.count_nonzero(worth > 0)].tolist():
        involved = {cell, *partners[starts[cell] : starts[cell + 1]]}
        if touched.isdisjoint(involved):
            touched |= involved
            yield cell


def _wake_reason(outlook: Outlook, cell: int) -> str:
    if outlook.saved_w[cell] < 0:
        return f"serving its UEs from afar takes {-outlook.saved_w[cell]:.0f} W more than it does"
    return f"its neighbours would be at {100 * outlook.worst[:, cell].max():.0f}% load without it"
