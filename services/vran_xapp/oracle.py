"""The yardstick: it plays the next period through the simulator's own uplink, under many shares and caps."""

import copy
from typing import NamedTuple, Self

import numpy as np

from leanric import lte
from leanric.arrays import Floats, Ints
from leanric.ran.uplink import SNR_GRID_DB, Slots, transmit
from leanric.study.reference import Reference
from leanric.xapp import Controls, Report, kpm
from vran_xapp.policies.objective import Objective

_FEW_CELLS = 8
"""Up to this many cells, every cap is tried."""
_CAP_STEPS = np.array([lte.MAX_UL_MCS, 2, 0, -1, -2, -3, -4, -5, -7])
"""With more: from link adaptation's choice at the mean SNR."""
_UNDER_PEAK = np.array([0.8, 0.65, 0.5])
"""Shares, from a cell's mean use (0) to its peak (1)."""
_UNDER_MEAN = np.geomspace(0.12, 1, 12)
"""Shares for a short pool, over a cell's mean use."""


class _Options(NamedTuple):
    """[cells, options]"""

    cap: Floats
    share: Floats
    service: Floats
    used: Floats

    def joined(self, other: Self) -> Self:
        return type(self)(*map(np.hstack, zip(self, other, strict=True)))

    def pick(self, columns: Ints) -> Self:
        return type(self)(*(np.take_along_axis(table, columns, 1) for table in self))


class Oracle(Reference):
    """Knows the true model, and every arrival and fade of the next period. No deployable policy can know those.

    It does not know what another xApp is about to do, so it is a bound only where it runs alone.
    """

    class Settings(Objective):
        foresight: bool = True
        """If false, it knows the true model but takes the next period to be a repeat of the last."""

    measurements = (kpm.ASLEEP,)

    def decide(self, report: Report) -> Controls:
        network = self.simulator.network
        self._awake = awake = np.flatnonzero(network.on)
        if not awake.size:
            return Controls()
        self._slots = self._foresee() if self.settings.foresight else network.period.slots
        cap, share = self._search()

        controls, reason = Controls(), "the best in the true model"
        capped, pooled = cap != network.max_mcs[awake], np.isnan(share)
        controls.set_max_mcs(awake[capped], cap[capped], reason)
        controls.lift_cpu_share(awake[pooled & ~np.isnan(network.quota_cores[awake])], reason)
        controls.set_cpu_share(awake[~pooled], share[~pooled], reason)
        if not pooled.any():
            unheld = np.flatnonzero(~network.on & ~(network.quota_cores >= np.median(share)))
            controls.set_cpu_share(unheld, share.max(), "held for when it wakes")
        return controls

    def remarks(self) -> list[str]:
        knows = "every arrival and fade of the next period" if self.settings.foresight else "the last period"
        return [f"oracle knows the true CPU model and {knows}, but not what another xApp is about to do."]

    def _foresee(self) -> Slots:
        node, network = self.simulator, self.simulator.network
        fixed = (network.topology, network.world.series, network.period)
        twin = copy.deepcopy(network, {id(part): part for part in fixed})
        return twin.step(twin.world.advance(node.time_s + node.scenario.period_s / 2)).slots

    def _search(self) -> tuple[Floats, Floats]:
        """Each awake cell's cap and share. A share of NaN is none."""
        price, pool, few = self.settings.cpu_weight, self.node.pool_cores, len(self._awake) <= _FEW_CELLS
        best_mcs = self.simulator.network.topology.decoder.best_mcs
        adapted = np.interp(self._slots.snr_db[self._awake], SNR_GRID_DB, best_mcs).round()[:, None]
        steps = np.arange(lte.MAX_UL_MCS + 1) - adapted if few else _CAP_STEPS
        ample = self._try(np.clip(adapted + steps, 0, lte.MAX_UL_MCS), np.array(np.inf))
        top = ample.pick(np.argsort(price * ample.share - ample.service)[:, : 4 if few else 1])
        shares = top.used[:, :, None] + (top.share - top.used)[:, :, None] * _UNDER_PEAK
        options = ample.joined(self._try(top.cap.repeat(len(_UNDER_PEAK), 1), shares.reshape(len(shares), -1)))
        if (wanted := _best(options, options.share, price)).share.sum() <= pool:
            return wanted.cap[:, 0], wanted.share[:, 0]

        # A throttled cell carries most with the cap that gives most bits for a core.
        starved = self._try(ample.cap[:, :: 1 if few else 2], top.used[:, :1] * _UNDER_MEAN[0])
        thrifty = _best(starved, starved.share, price).cap
        throttled = self._try(thrifty, top.used[:, :1] * _UNDER_MEAN)
        options = options.joined(throttled)
        plans = [_fit(options, options.share, price, pool)]
        # Cells that share the pool need room for their mean use only, and for a margin that they have in common.
        mixed = ample._replace(share=np.full_like(ample.share, np.nan)).joined(throttled)
        cores = np.hstack([ample.used, throttled.share])
        spread = np.linalg.norm(top.share[:, 0] - top.used[:, 0])
        plans += [_fit(mixed, cores, price, pool - margin * spread) for margin in (0, 0.5, 1, 2)]
        plan = max(plans, key=self._worth)
        return plan.cap[:, 0], plan.share[:, 0]

    def _worth(self, plan: _Options) -> float:
        pool = self.node.pool_cores
        service = self._try(plan.cap, plan.share, pool).service.sum()
        return float(service - self.settings.cpu_weight * np.fmin(plan.share.sum(), pool))

    def _try(self, cap: Floats, share: Floats, pool: float = np.inf) -> _Options:
        """Run each option as a cell of its own. An infinite share comes back as the peak that the cell used."""
        network, slots = self.simulator.network, self._slots
        cap, share = np.broadcast_arrays(cap, share)
        cell = self._awake.repeat(cap.shape[1])
        copies = slots._replace(
            mean_bits=slots.mean_bits[cell],
            spread_bits=slots.spread_bits[cell],
            snr_db=slots.snr_db[cell],
            row=slots.row.take(cell, axis=1),
        )
        queue_bits, target_bytes = network.queue_bits[cell], network.topology.buffer_target_bytes[cell]
        limits = (share.flatten(), cap.flatten(), pool, target_bytes)
        up, _ = transmit(network.topology.decoder, copies, np.ones(len(cell), bool), *limits, queue_bits)
        # A long backlog counts as lost, or filling the buffer would look free.
        lost_bits = up.dropped_bits + np.maximum(queue_bits - 8 * target_bytes, 0)
        errors = up.undecoded_airtime / np.maximum(up.airtime, 1e-30)
        outcome = (column.reshape(cap.shape) for column in (up.under_target, errors, lost_bits))
        service = self.settings.service(*outcome, slots.mean_bits[self._awake] * slots.series.shape[2])
        share = np.where(np.isinf(share), up.peak_cores.reshape(cap.shape), share)
        return _Options(cap, share, service, up.used_cores.reshape(cap.shape))


def _best(options: _Options, cores: Floats, price: float) -> _Options:
    return options.pick((options.service - price * cores).argmax(axis=1)[:, None])


def _fit(options: _Options, cores: Floats, price: float, room: float) -> _Options:
    """The best options whose cores fit, found by raising a core's price. Limited cells then split what is left."""
    counted, low, high = options._replace(used=cores), price + 1e-6, 1e6
    for _ in range(24):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if _best(counted, cores, middle).used.sum() <= room else (middle, high)
    plan = _best(counted, cores, high)
    limited = np.nansum(plan.share)
    if not limited:
        return plan
    scale = max(room - (plan.used.sum() - limited), 0) / limited
    return plan._replace(share=plan.share * (scale if np.isfinite(plan.share).all() else min(scale, 1)))
