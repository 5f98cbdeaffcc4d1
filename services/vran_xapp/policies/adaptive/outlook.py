"""What each cap and share would do to each cell in the next period, by the learned model and queueing theory."""

from typing import NamedTuple

import numpy as np

from leanric.arrays import Floats
from vran_xapp.policies.adaptive.model import CAPS, SLOT_S, CellModel, Costs
from vran_xapp.policies.allocation import Options
from vran_xapp.policies.objective import Objective

SURPRISES = np.array([[0, -1.5, 1.5], [0, 0, 2.2]])
"""Three cases for SNR and for load, in forecast errors: as forecast, a worse channel, and more traffic."""
_CHANCES = np.array([0.67, 0.2, 0.13], np.float32)
_CARRIED = np.array([0.1, 0.4, 0.7, 0.85, 1.0, 1.15, 1.4, 2, 3])
"""What a throttled cell could carry, over its load."""


class Demand(NamedTuple):
    snr_db: Floats
    """[cases, cells]"""
    kbps: Floats
    """[cases, cells]"""
    backlog_kbit: Floats
    target_kbit: Floats
    dearness: Floats
    """Each cell's use of the CPU over the model's."""
    period_s: float


class Outlook:
    def __init__(self, model: CellModel, demand: Demand, objective: Objective, sigmas: float) -> None:
        """A share leaves `sigmas` standard deviations over the mean need."""
        self._model, self._demand, self._objective = model, demand, objective
        costs = model.costs(demand.snr_db)
        self._costs = Costs(*(table[0] for table in costs))
        kbps = demand.kbps.astype(np.float32)[..., None]
        airtime = np.minimum(kbps * costs.airtime_per_kbps, 1)
        wait_kbit = kbps * (float(model.wait_s[0]) + float(model.wait_s[1]) * airtime)
        missed, lost_kbps = self._queue(kbps, costs.capacity_kbps, costs.capacity_variance, wait_kbit)
        self.missed, errors, lost_kbps = (_expected(table) for table in (missed, costs.errors, lost_kbps))
        """[cells, caps]: the share of the period with the buffer over its target."""

        varying = airtime * costs.airtime_cores
        cv2 = costs.cost_cv2[0] + model.burst_kbit / np.maximum(kbps[0] * SLOT_S, model.burst_kbit / 4 + 1e-3)
        surprise = np.maximum(varying[2] - varying[0], varying[1] - varying[0]) / float(SURPRISES[1, 2])
        spread = np.sqrt(varying[0] ** 2 * cv2 + surprise**2)
        # Once throttled, a cell sends all the time. It must still drain its queue then, or it never recovers.
        draining = self._carrying(1.1 * kbps[2] / costs.capacity_kbps[2], costs.airtime_cores[2]) - model.floor_cores
        margin = np.minimum(np.maximum(varying[0] + sigmas * spread, draining), costs.hardest_cores.max(axis=0))
        dearness = demand.dearness[:, None]
        share = dearness * (1.005 * model.floor_cores + margin) + sigmas * model.jitter_cores
        service = objective.service(1 - self.missed, errors, lost_kbps, demand.kbps[0])
        used = dearness * (model.floor_cores + varying[0])
        self.ample = Options(np.broadcast_to(CAPS, share.shape), share, service, used)
        """Each cap, with a share that seldom throttles."""

    def throttled(self, caps: Floats) -> Options:
        """Shares below a cell's need, with the cap that carries most for a core. `caps` is NaN where it may be any."""
        model, kbps, costs = self._model, self._demand.kbps[0][:, None], self._costs
        thrifty = (costs.capacity_kbps / (model.floor_cores + costs.airtime_cores)).argmax(axis=1)
        cap = np.where(np.isnan(caps), thrifty, caps).astype(np.intp)[:, None]
        costs = Costs(*(np.take_along_axis(table, cap, 1) for table in costs))
        most = min(model.starved.sum(), 1)
        part = np.minimum(_CARRIED * np.maximum(kbps / costs.capacity_kbps, 0.05), most)
        share = self._demand.dearness[:, None] * self._carrying(part, costs.airtime_cores)
        # With airtime to spare a cell needs less, and so gets more of its need.
        airtime = np.minimum(kbps / (costs.capacity_kbps * part), 1)
        eased = (part - model.starved[1]) * (model.floor_cores + costs.airtime_cores)
        eased = np.minimum(eased / (model.floor_cores + airtime * costs.airtime_cores) + model.starved[1], most)
        resent_kbit = kbps * SLOT_S * (1 / eased - 1)
        queue = (kbps, costs.capacity_kbps * part, costs.capacity_variance * part**2, resent_kbit)
        missed, lost_kbps = self._queue(*queue)
        service = self._objective.service(1 - missed, 1 - eased, lost_kbps, kbps[:, 0])
        return Options(np.broadcast_to(cap.astype(float), share.shape), share, service, share)

    def _carrying(self, part: Floats, airtime_cores: Floats) -> Floats:
        """The cores with which a throttled cell delivers this part of its capacity."""
        slope, offset = self._model.starved.tolist()
        return (part - offset) / slope * (self._model.floor_cores + airtime_cores)

    def _queue(self, kbps: Floats, capacity: Floats, variance: Floats, wait_kbit: Floats) -> tuple[Floats, Floats]:
        """The time over the target, and the rate lost. A backlog's tail is Cramér's, with Siegmund's correction."""
        demand = self._demand
        target = demand.target_kbit.astype(np.float32)[:, None]
        spare = capacity - kbps
        drift = np.maximum(spare, 1e-3) * SLOT_S
        variance = variance * SLOT_S**2 + kbps * (SLOT_S * self._model.burst_kbit) + 1e-3
        overflow = np.exp(np.maximum(drift * (target + 0.583 * np.sqrt(variance)) / variance * -2, -30))
        waiting = np.exp(np.maximum(-target / (wait_kbit + 1e-6), -30))
        draining = (demand.backlog_kbit * SLOT_S / demand.period_s).astype(np.float32)[:, None] / drift
        lost_kbps = np.maximum(-spare, 0) + 0.02 * kbps * overflow**4
        return np.minimum(overflow + waiting + draining, 1), lost_kbps


def _expected(cases: Floats) -> Floats:
    return np.asarray(_CHANCES @ cases.reshape(len(cases), -1)).reshape(cases.shape[1:])
