"""What a UE would take of a cell that does not serve it now, from its reported signals and demand."""

import math
from dataclasses import replace

import numpy as np

from leanric import lte
from leanric.arrays import Floats, Ints
from leanric.xapp import NodeInfo, Report, kpm

MEASUREMENTS = (
    *(kpm.ASLEEP, kpm.PRB_DL, kpm.PRB_UL, kpm.CONNECTED, kpm.UL_SNR),
    *(kpm.UE_CELL, kpm.UE_PRB_DL, kpm.UE_DEMAND_DL, kpm.UE_DEMAND_UL, kpm.UE_NEIGHBOURS, kpm.UE_RSRP),
)


_IF_UNMEASURED = {kpm.UE_RSRP: -200, kpm.UL_BUFFER_MET: 100}


def filled(report: Report) -> Report:
    """A cell that is not measured is not heard, and a demand that is not measured is none."""
    gaps = {
        name: np.nan_to_num(column, nan=_IF_UNMEASURED.get(name, 0))
        for name, column in report.columns.items()
        if name != kpm.UL_SNR and column.dtype.kind == "f" and math.isnan(column.sum())
    }
    return replace(report, columns={**report.columns, **gaps}) if gaps else report


def _blur(values: Floats, points: float) -> Floats:
    window = np.exp(-0.5 * (np.arange(-4 * points, 4 * points + 1) / points) ** 2)
    return np.convolve(np.pad(values, len(window) // 2, "edge"), window / window.sum(), "valid")


# Tables over quarters of a dB. They are blurred, since a UE will not stay on one step of the CQI or MCS ladder.
_LOWEST_DB, _PER_DB = -30, 4
_GRID_DB = _LOWEST_DB + np.arange(70 * _PER_DB) / _PER_DB
_SINR = 10 ** (_GRID_DB / 10)
_CQI = np.searchsorted(lte.CQI_SINR, _SINR, side="right")
_DL_BPS = np.where(_CQI > 0, lte.CQI_RATE_BPS[_CQI - 1], lte.CQI_RATE_BPS[0] * _SINR / lte.CQI_SINR[0])
_DL_PER_KBPS = _blur(1000 / _DL_BPS, 3).astype(np.float32)
_DL_PER_KBPS_LATER = _blur(1000 / _DL_BPS, 9 * _PER_DB).astype(np.float32)
_DL_SLOPE = (-np.gradient(_DL_PER_KBPS, np.log(_SINR))).astype(np.float32)
# srsLTE's uplink gains an MCS for each 0.65 dB, and loses about 9% to padding and retransmissions.
_MCS = np.clip(_GRID_DB / 0.65, 0, lte.MAX_UL_MCS).astype(int)
_UL_PER_KBPS = _blur(1.09 / lte.UL_BLOCK_BITS[_MCS] * 10 ** (np.clip(-_GRID_DB, 0, 3) / 3), 6)
_UL_SLOPE = np.gradient(_UL_PER_KBPS, _GRID_DB)


def _row(level_db: Floats) -> Ints:
    at = level_db * _PER_DB + (0.5 - _LOWEST_DB * _PER_DB)
    return np.asarray(np.fmin(np.fmax(at, 0), len(_GRID_DB) - 1).astype(np.intp))


def dl_need(demand_kbps: Floats, sinr: Floats) -> tuple[Floats, Floats]:
    """The share of a cell's PRBs that a demand takes, and its rise with the logarithm of the interference."""
    row = _row(10 * np.log10(sinr))
    return demand_kbps * _DL_PER_KBPS[row], demand_kbps * _DL_SLOPE[row]


def dl_need_later(demand_kbps: Floats, sinr: Floats) -> Floats:
    """What to expect of a UE that is handed over: it moves on, and the node no longer keeps it on its best cell."""
    return demand_kbps * _DL_PER_KBPS_LATER[_row(10 * np.log10(sinr))]


def ul_load(demand_kbps: Floats, snr_db: Floats) -> Floats:
    """The airtime of a cell's whole uplink, at its UEs' mean SNR weighted by demand."""
    return np.asarray(demand_kbps * np.interp(snr_db, _GRID_DB, _UL_PER_KBPS))


def ul_need(demand_kbps: Floats, snr_db: Floats, cell_snr_db: Floats) -> Floats:
    """A UE's part in `ul_load`, to first order: a weak UE also lowers the mean SNR of the rest."""
    row = _row(cell_snr_db)
    return np.asarray(demand_kbps * (_UL_PER_KBPS[row] + _UL_SLOPE[row] * (snr_db - cell_snr_db)))


def milliwatts(level_dbm: Floats) -> Floats:
    return np.asarray(np.exp(level_dbm * np.float32(np.log(10) / 10)))


class Estimate:
    """E2 does not tell a cell's transmit power, which turns RSRP into uplink SNR, so it is learned from the reports."""

    def __init__(self, node: NodeInfo) -> None:
        self.node = node
        frequencies, carrier = np.unique(node.cells.frequency_ghz, return_inverse=True)
        self.carrier, self.carriers = carrier.astype(np.int16), len(frequencies)
        self.noise_mw = 10 ** (node.noise_dbm / 10)
        self._reference_dbm = np.full(len(node.cells), 43 - lte.SUBCARRIERS_DB, dtype=np.float32)

    def learn(self, report: Report) -> None:
        """Take one Newton step towards the powers that explain each cell's reported SNR."""
        heard = report[kpm.UE_RSRP] >= self.node.min_rsrp_dbm
        ue, column = np.nonzero(heard & (report[kpm.UE_NEIGHBOURS] == report[kpm.UE_CELL][:, None]))
        cell, demand, cells = report[kpm.UE_CELL][ue], report[kpm.UE_DEMAND_UL][ue], len(self.node.cells)
        rsrp_dbm = report[kpm.UE_RSRP][ue, column]
        total, expected, weaker = (
            np.bincount(cell, demand * values, cells)
            for values in (1, self.ul_snr_db(cell, rsrp_dbm), self.ul_snr_db(cell, rsrp_dbm - 1))
        )
        known = (total > 0) & np.isfinite(report[kpm.UL_SNR])
        self._reference_dbm[known] += (expected - total * report[kpm.UL_SNR])[known] / (expected - weaker)[known]

    def ul_snr_db(self, cell: Ints, rsrp_dbm: Floats) -> Floats:
        """Assumes fractional power control (α = 0.8), up to a UE's 23 dBm."""
        loss_db = self._reference_dbm[cell] - rsrp_dbm
        return np.asarray(np.minimum(35 - 0.2 * loss_db, 119.9 - loss_db))

    def cell_snr_db(self, report: Report) -> Floats:
        """Each cell's uplink SNR, and a typical one where it has no UEs."""
        return np.where(np.isnan(report[kpm.UL_SNR]), 12.0, report[kpm.UL_SNR])

    def total_mw(self, heard_mw: Floats, carrier: Ints) -> Floats:
        """[UEs, carriers]: the noise and all that a UE hears. Both arguments are [UEs, neighbours]."""
        sums = [np.einsum("nk,nk->n", heard_mw, carrier == f) for f in range(self.carriers)]
        return np.asarray(np.stack(sums, axis=1) + self.noise_mw)

    def dl_needs(self, report: Report, ues: Ints, activity: Floats) -> Floats:
        """[UEs, neighbours]: the PRBs that each UE would take in each cell, while the others send `activity`."""
        neighbours, signal_mw = report[kpm.UE_NEIGHBOURS][ues], milliwatts(report[kpm.UE_RSRP][ues])
        heard_mw = signal_mw * activity[neighbours]
        carrier = self.carrier[neighbours]
        rivals_mw = np.take_along_axis(self.total_mw(heard_mw, carrier), carrier, axis=1) - heard_mw
        return dl_need(report[kpm.UE_DEMAND_DL][ues, None], signal_mw / np.maximum(rivals_mw, self.noise_mw))[0]
