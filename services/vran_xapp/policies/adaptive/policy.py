"""One decision: learn from the report, look one period ahead, share out the pool, and send what changed."""

from typing import Any

import numpy as np
from pydantic import Field

from leanric import lte
from leanric.arrays import Bools, Floats, Ints
from leanric.xapp import Controls, NodeInfo, Policy, Report
from vran_xapp.policies.adaptive.forecast import Forecast
from vran_xapp.policies.adaptive.knobs import Knobs, same
from vran_xapp.policies.adaptive.model import CALM, CAPS, CellModel
from vran_xapp.policies.adaptive.outlook import SURPRISES, Demand, Outlook
from vran_xapp.policies.adaptive.reading import MEASUREMENTS, Reading
from vran_xapp.policies.allocation import Options
from vran_xapp.policies.objective import Objective

_CAP_STICKINESS = 0.001
"""The reward that a new cap must gain."""
_SHARE_BAND = (-0.015, 0.01)
"""A share stays while the one wanted is within this part of it."""
_POOLED_MARGIN = 0.5
_ROUNDING = 1 - 1e-6
"""Shares come back as float32, so their sum is kept this far inside the pool."""


class Adaptive(Policy):
    """Learns what each cell's traffic costs from the reports, and gives it that CPU and the MCS cap that suits it."""

    class Settings(Objective):
        throttled_pct: float = Field(0.5, gt=0, le=10)
        """The margin on shares is tuned until cells are throttled for this much of the time."""
        cap_qos_points: float = Field(1, ge=0, le=100)
        """While the pool has room, a cap may cost a cell at most this much of its time under the buffer target."""

    measurements = MEASUREMENTS

    def __init__(self, node: NodeInfo, settings: Any = None) -> None:
        super().__init__(node, settings)
        cells = len(node.cells)
        self._model, self._knobs = CellModel(), Knobs(cells)
        self._snr_db = Forecast(cells, start=10, spread=3)
        self._load = Forecast(cells, start=0.5, spread=0.1)
        """As a share of the capacity at that SNR."""
        self._dearness, self._sigmas = np.ones(cells), 3.0
        self._ample = np.zeros(cells, bool)
        """Who was meant to have CPU enough, within a share of its own."""

    def decide(self, report: Report) -> Controls:
        now = Reading.of(report, len(self._dearness))
        awake = now.asleep != 1
        measured = awake & (now.used_cores > 0) & (now.offered_kbps >= 0) & (now.airtime >= 0)
        self._learn(now, measured)
        reported = np.array([now.share, now.cap])
        held = self._knobs.held(reported)
        wanted = np.where(held, reported, np.nan)
        # A cell that is not measured is safest as it began, with no share and no cap.
        if (cells := np.flatnonzero(measured)).size:
            others = np.where(held[0], now.share, np.nan)[awake & ~measured]
            unknown_cores = np.nan_to_num(others, nan=now.used_cores[cells].max()).sum()
            pool = max(self.node.pool_cores * _ROUNDING - unknown_cores, 0)
            self._plan(now, cells, held[:, cells], pool, wanted)
            self._settle(now, awake, held[0], wanted[0])
        else:
            wanted[0, ~awake] = now.share[~awake]
        return self._controls(wanted, reported, awake, held)

    def _learn(self, now: Reading, measured: Bools) -> None:
        model = self._model
        self._snr_db.update(np.where(measured, now.snr_db, np.nan))
        snr_db = np.where(np.isnan(now.snr_db), self._snr_db.mean, now.snr_db)
        cap = np.fmin(now.cap, lte.MAX_UL_MCS).astype(np.intp)

        def need() -> Floats:
            return np.maximum(model.floor_cores + now.airtime * model.costs(snr_db, cap).airtime_cores, 1e-6)

        expected = need()
        if model.learn(now._replace(snr_db=snr_db, cap=cap.astype(float)).rows(measured)):
            expected, before = need(), expected
            # What the model has just taken in must not count a second time.
            if not np.isnan(shift := (before / expected)[measured].mean()):
                self._dearness *= shift
        self._load.update(np.where(measured, now.offered_kbps / self._capacity_kbps(snr_db), np.nan))

        # A throttled cell hides its need, which is then only known to be more than it used.
        seen = now.used_cores / expected
        floor = np.maximum(self._dearness, seen * (1 + 0.1 * now.throttled))
        eased = np.where(now.throttled > CALM, floor, 0.7 * self._dearness + 0.3 * seen)
        self._dearness = np.where(measured, eased, self._dearness).clip(0.1, 10)

        if (judged := now.throttled[self._ample & measured & (now.share > 0) & (now.throttled >= 0)]).size:
            # A takeover throttles a cell whatever its margin, so no one cell may count for much.
            target = self.settings.throttled_pct / 100
            excess = np.minimum(judged, 10 * target).mean() / target - 1
            self._sigmas = float(np.clip(self._sigmas + 0.01 * min(judged.size, 50) ** 0.5 * excess, 1, 10))

    def _capacity_kbps(self, snr_db: Floats) -> Floats:
        return 1 / self._model.costs(snr_db, np.array(lte.MAX_UL_MCS)).airtime_per_kbps

    def _demand(self, now: Reading, cells: Ints) -> Demand:
        snr_db, load = (
            forecast.mean[cells] + surprises[:, None] * forecast.spread[cells]
            for forecast, surprises in zip((self._snr_db, self._load), SURPRISES, strict=True)
        )
        target_kbit = self.node.cells.buffer_target_bytes[cells] * 0.008
        backlog_kbit = np.fmax(now.buffer_kbit[cells] - target_kbit, 0)
        kbps = load * self._capacity_kbps(snr_db)
        return Demand(snr_db, kbps, backlog_kbit, target_kbit, self._dearness[cells], self.node.period_s)

    def _plan(self, now: Reading, cells: Ints, held: Bools, pool: float, wanted: Floats) -> None:
        """Fill in these cells' shares and caps."""
        settings, price = self.settings, self.settings.cpu_weight
        outlook = Outlook(self._model, self._demand(now, cells), settings, self._sigmas)
        cap = np.fmin(now.cap[cells], lte.MAX_UL_MCS)
        fixed_cap, fixed_share = np.where(held[1], cap, np.nan), now.share[cells][held[0]]
        ample = outlook.ample
        ample = ample._replace(
            service=ample.service + np.where(held[1], 1e9, _CAP_STICKINESS)[:, None] * (CAPS == cap[:, None])
        )
        harm = outlook.missed - outlook.missed.min(axis=1, keepdims=True) - settings.cap_qos_points / 100
        plan = ample._replace(service=ample.service - 10 * np.maximum(harm, 0)).best(price)

        # A share that someone else holds takes its part of the pool, whatever the plan.
        free = np.flatnonzero(~held[0])
        pool = max(pool - np.where(np.isnan(fixed_share), plan.used[held[0], 0], fixed_share).sum(), 0)
        wanted[:, cells] = plan.share[:, 0], plan.cap[:, 0]
        self._ample[:] = False
        # Cells wake before shares rise, so a pool that is nearly full would refuse a rise.
        waking = np.fmin(np.nansum(now.share[now.asleep == 1]), 2 * plan.share.max())
        if plan.share[free].sum() + waking <= pool:
            self._ample[cells[free]] = True
        elif free.size:
            room = pool - _POOLED_MARGIN * np.linalg.norm((plan.share - plan.used)[free])
            if plan.used[free].sum() > room:
                throttled = outlook.throttled(fixed_cap)
                throttled.service[held[1]] += 1e9
                options = Options(*(table[free] for table in ample.pooled().joined(throttled)))
                short = options.fit(price, room, pool)
                wanted[:, cells[free]] = short.share[:, 0], short.cap[:, 0]
            else:
                wanted[0, cells[free]] = np.nan
        asleep = now.asleep == 1
        spare = min(plan.share.max(), self.node.pool_cores * _ROUNDING)
        wanted[0, asleep] = np.where(now.share[asleep] >= plan.share.mean(), now.share[asleep], spare)

    def _settle(self, now: Reading, awake: Bools, held: Bools, share: Floats) -> None:
        """Leave alone the shares that are near enough, if they fit."""
        change = share - now.share
        kept = np.where((change > _SHARE_BAND[0] * share) & (change < _SHARE_BAND[1] * share), now.share, share)
        if np.nansum(np.where(held, now.share, kept)[awake]) <= self.node.pool_cores * _ROUNDING:
            share[:] = kept

    def _controls(self, wanted: Floats, reported: Floats, awake: Bools, held: Bools) -> Controls:
        wanted[1, wanted[1] == lte.MAX_UL_MCS] = np.nan
        changed = ~same(wanted, reported) & (~held | self._knobs.retrying)
        self._knobs.ask(changed)
        (share, cap), lifted, setting = wanted, changed & np.isnan(wanted), changed & ~np.isnan(wanted)
        controls = Controls()
        for which, reason in (
            (self._ample, "its forecast need, with a margin"),
            (awake & ~self._ample, "the pool is short, and it loses least"),
            (~awake, "held for when it wakes"),
        ):
            if (cells := np.flatnonzero(setting[0] & which)).size:
                controls.set_cpu_share(cells, share[cells], reason)
        if (cells := np.flatnonzero(setting[1])).size:
            controls.set_max_mcs(cells, cap[cells], "easier to decode, and its traffic fits")
        if lifted.any():
            controls.lift_cpu_share(np.flatnonzero(lifted[0]), "safer in the shared pool")
            controls.lift_max_mcs(np.flatnonzero(lifted[1]), "it may need the rate")
        return controls
