"""The uplink: each cell's buffer, link adaptation, retransmissions and CPU, in slots of 100 ms."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from leanric import lte
from leanric.arrays import Bools, Floats, Ints
from leanric.jit import kernel
from leanric.ran.compute import PADDING, ComputeModel

SLOT_S = 0.1
BUFFER_LIMIT_BITS = 8 * 150_000.0
"""The largest buffer that LTE can report. What does not fit is dropped."""
BLER_TARGET = 0.1

_LOWEST_DB, _BINS_PER_DB, _BINS = -10.0, 10, 451
SNR_GRID_DB = _LOWEST_DB + np.arange(_BINS) / _BINS_PER_DB


class Decoder(NamedTuple):
    """A compute model as tables over `SNR_GRID_DB`."""

    best_mcs: Ints
    """[SNR]: link adaptation's choice, which is the highest MCS within the BLER target."""
    bler: Floats
    """[SNR, MCS]"""
    airtime_cores: Floats
    """[SNR, MCS]"""
    slot_bits: Floats
    """[MCS]: the payload of a full slot."""
    floor_cores: float

    @classmethod
    def of(cls, model: ComputeModel, slowdown: float = 1.0) -> Self:
        snr_db, mcs = SNR_GRID_DB[:, None], np.arange(lte.MAX_UL_MCS + 1)
        bler = np.minimum(model.bler(snr_db, mcs), 0.999)
        best_mcs = np.maximum((bler <= BLER_TARGET).sum(axis=1) - 1, 0)
        slot_bits = lte.UL_BLOCK_BITS * 1000 * SLOT_S / PADDING
        return cls(best_mcs, bler, slowdown * model.airtime_cores(snr_db, mcs), slot_bits, slowdown * model.floor_cores)

    def capacity_bps(self, fading_db: float) -> Floats:
        """[SNR]: traffic over the mean airtime that it takes, with no cap and CPU to spare."""
        goodput_bps = self.slot_bits[self.best_mcs] * (1 - self.bler[np.arange(_BINS), self.best_mcs]) / SLOT_S
        z = np.linspace(-2.5, 2.5, 21)
        faded_bps = np.interp(SNR_GRID_DB[:, None] + fading_db * z, SNR_GRID_DB, goodput_bps)
        return np.asarray(1 / np.average(1 / faded_bps, axis=1, weights=np.exp(-z * z / 2)))


class Slots(NamedTuple):
    """What each cell is offered in a period. A slot's value is the cell's mean plus its spread times a drawn series."""

    mean_bits: Floats
    spread_bits: Floats
    snr_db: Floats
    fading_db: float
    series: Floats
    """[2, rows, slots]: standardised series for arrivals and for fading, each with a mean of exactly 0."""
    row: Ints
    """[2, cells]: the series that each cell follows."""

    def take(self, cells: Ints) -> Self:
        """These cells' slots, in this order. A cell may come many times, to try many controls on it in one call."""
        mean, spread, snr = self.mean_bits[cells], self.spread_bits[cells], self.snr_db[cells]
        return self._replace(mean_bits=mean, spread_bits=spread, snr_db=snr, row=self.row.take(cells, axis=1))

    def arrived_bits(self) -> Floats:
        """[cells, slots]"""
        return np.asarray(self.mean_bits[:, None] + self.spread_bits[:, None] * self.series[0, self.row[0]])

    def faded_snr_db(self) -> Floats:
        """[cells, slots]"""
        return np.asarray(self.snr_db[:, None] + self.fading_db * self.series[1, self.row[1]])


class Uplink(NamedTuple):
    """One period, as [cells]. Bits are totals, and all else but the peak is a mean over the slots."""

    delivered_bits: Floats
    dropped_bits: Floats
    airtime: Floats
    undecoded_airtime: Floats
    mcs_airtime: Floats
    buffer_bytes: Floats
    under_target: Floats
    used_cores: Floats
    throttled: Floats
    peak_cores: Floats


def transmit(
    decoder: Decoder,
    slots: Slots,
    on: Bools,
    quota_cores: Floats,
    max_mcs: Floats,
    pool_cores: float,
    target_bytes: Floats,
    queue_bits: Floats,
) -> tuple[Uplink, float]:
    """Run a period, updating `queue_bits`. Also returns the most cores that the cells needed together in any slot.

    A quota or a cap of NaN is none.
    """
    awake = on.nonzero()[0].view(np.uintp)  # unsigned indices spare Numba a check for negative ones
    sums = np.zeros((len(on), len(Uplink._fields)))
    scratch = np.empty((len(on), 5))
    limits = (quota_cores, max_mcs, float(pool_cores), target_bytes)
    arguments: tuple[Any, ...] = (*decoder, *slots, awake, *limits, queue_bits, scratch, sums)
    peak_cores = _run_slots(*arguments)
    sums[:, 2:-1] /= slots.series.shape[2]
    return Uplink(*sums.T), peak_cores


@kernel
def _run_slots(
    best_mcs: Ints,
    bler: Floats,
    airtime_cores: Floats,
    slot_bits: Floats,
    floor_cores: float,
    mean_bits: Floats,
    spread_bits: Floats,
    snr_db: Floats,
    fading_db: float,
    series: Floats,
    row: Ints,
    awake: Ints,
    quota_cores: Floats,
    max_mcs: Floats,
    pool_cores: float,
    target_bytes: Floats,
    queue_bits: Floats,
    scratch: Floats,
    sums: Floats,
) -> float:
    shared_cores, sharers, peak_cores = pool_cores, 0, 0.0
    for c in awake:
        if math.isnan(quota_cores[c]):
            sharers += 1
        else:
            shared_cores -= quota_cores[c]

    for t in range(series.shape[2]):
        # The scheduler does not know about CPU: it sends what is queued, and resends what fails.
        all_need = shared_need = 0.0
        for c in awake:
            queue_bits[c] += mean_bits[c] + spread_bits[c] * series[0, np.uintp(row[0, c]), t]
            at = (snr_db[c] + fading_db * series[1, np.uintp(row[1, c]), t] - _LOWEST_DB) * _BINS_PER_DB + 0.5
            snr = np.uint32(at if 0 < at < _BINS else (_BINS - 1.0 if at > 0 else 0.0))
            mcs = np.uint32(max_mcs[c] if max_mcs[c] < best_mcs[snr] else best_mcs[snr])
            air = queue_bits[c] / (slot_bits[mcs] * (1 - bler[snr, mcs]))
            air = air if air < 1 else 1.0
            need = floor_cores + air * airtime_cores[snr, mcs]
            scratch[c, 0], scratch[c, 1], scratch[c, 2], scratch[c, 3] = air, need, bler[snr, mcs], mcs
            scratch[c, 4] = air * slot_bits[mcs]
            all_need += need
            if math.isnan(quota_cores[c]):
                shared_need += need
        peak_cores = all_need if all_need > peak_cores else peak_cores

        # Cells with no quota share the rest as Linux would: equally, with what light cells leave going to the others.
        fair_cores = math.inf
        if sharers and shared_need > shared_cores:
            fair_cores, hungry, were_hungry = 0.0, sharers, sharers + 1
            while 0 < hungry < were_hungry:
                left, were_hungry, hungry = shared_cores, hungry, 0
                for c in awake:
                    if math.isnan(quota_cores[c]):
                        if scratch[c, 1] <= fair_cores:
                            left -= scratch[c, 1]
                        else:
                            hungry += 1
                if hungry and left / hungry > fair_cores:
                    fair_cores, were_hungry = left / hungry, hungry + 1

        for c in awake:
            air, used, errors = scratch[c, 0], scratch[c, 1], scratch[c, 2]
            granted = fair_cores if math.isnan(quota_cores[c]) else quota_cores[c]
            decoded = 1 - errors
            if granted < used:
                # The measured cliff: subframes miss their deadline, and are sent again.
                x, used = granted / used, granted
                decoded *= 0.91 * x - 0.06 if 0.91 * x > 0.06 else 0.0
                errors = 0.78 - 0.66 * x if 0.78 - 0.66 * x > errors else errors
                sums[c, 8] += 1
            sent = scratch[c, 4] * decoded
            sent = sent if sent < queue_bits[c] else queue_bits[c]
            backlog = queue_bits[c] - sent
            if backlog > BUFFER_LIMIT_BITS:
                sums[c, 1] += backlog - BUFFER_LIMIT_BITS
                backlog = BUFFER_LIMIT_BITS
            queue_bits[c] = backlog

            # Within the slot, data also waits for its grant. As measured, that part of the buffer is about
            # exponential, and holds 1.5 ms of traffic in an idle cell and 5.2 ms in a full one.
            waiting_bytes = sent / (8 * SLOT_S) * (0.0015 + 0.0037 * air)
            room_bytes = target_bytes[c] - backlog / 8
            if room_bytes > 12 * waiting_bytes:
                sums[c, 6] += 1
            elif room_bytes > 0:
                sums[c, 6] += 1 - (1 - room_bytes / (256 * waiting_bytes)) ** 256  # exp() to 0.001, and faster
            sums[c, 0] += sent
            sums[c, 2] += air
            sums[c, 3] += air * errors
            sums[c, 4] += air * scratch[c, 3]
            sums[c, 5] += backlog / 8 + waiting_bytes
            sums[c, 7] += used
            sums[c, 9] = used if used > sums[c, 9] else sums[c, 9]
    return peak_cores


def ue_snr_db(coupling_loss_db: Floats) -> Floats:
    """Fractional power control (α = 0.8, and 15 dB at a loss of 100 dB), up to the UE's 23 dBm."""
    return np.asarray(np.minimum(15 - 0.2 * (coupling_loss_db - 100), 23 - _NOISE_DBM - coupling_loss_db))


_NOISE_DBM = -174 + 10 * math.log10(lte.UL_PRBS * 180e3) + 5 + 3  # noise figure, and a fixed rise for interference
