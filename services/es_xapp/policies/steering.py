"""Hands UEs to the awake cells where they cost least, in watts and in risk to service."""

import numpy as np

from es_xapp.policies.estimate import Estimate, dl_need, dl_need_later, milliwatts, ul_need
from es_xapp.policies.risk import dl_risk, ul_risk
from leanric import lte
from leanric.arrays import Array, Floats, Ints
from leanric.xapp import Controls, Report, kpm

_CHOICES, _ROUNDS = 2, 2
_BLUR = 0.05
_LEAST_GAIN = 0.12  # of a typical sleep's watts
_BUSY, _CALM_STEPS = 0.9, 3
_UNHEEDED, _BACK_OFF_S = 3, 600.0
_NUDGES = np.c_[np.zeros(4), np.diag([0.01, 0.01, 100, 1])]


class Steering:
    """Acts on each report while a cell is busy, and otherwise on every third."""

    def __init__(self, estimate: Estimate) -> None:
        self._estimate, self._node = estimate, estimate.node
        self.harm_w: Floats = np.zeros(len(self._node.cells))
        """What each cell's activity costs the UEs of others."""
        self._ordered: tuple[Ints, Ints] | None = None
        self._unheeded, self._resume_s = 0, -np.inf

    def steer(self, report: Report, load: Floats, price_w: float, unit_w: float, controls: Controls) -> None:
        serving = report[kpm.UE_CELL]
        if self._ordered is not None and len(serving):
            (ues, cells), self._ordered = self._ordered, None
            self._unheeded = 0 if (serving.take(ues, mode="clip") == cells).any() else self._unheeded + 1
            if self._unheeded >= _UNHEEDED:
                self._resume_s = report.time_s + _BACK_OFF_S
        if report.time_s < self._resume_s or not len(serving) or (load.max() < _BUSY and report.step % _CALM_STEPS):
            return
        ues, cells = self._choose(report, load, price_w, _LEAST_GAIN * unit_w)
        if ues.size:
            self._ordered = ues, cells
            busy = load.max(axis=0)[serving[ues]] > 0.7
            controls.hand_over(ues[busy], cells[busy], "its cell is busy, and this one has room")
            controls.hand_over(ues[~busy], cells[~busy], "it takes less power here")

    def _choose(self, report: Report, load: Floats, price_w: float, least_w: float) -> tuple[Ints, Ints]:
        """In a round a cell gives up one UE and takes one at most, so that they do not all flock to a quiet cell."""
        cells = self._node.cells
        load_price_w = cells.load_w + np.minimum(self.harm_w / 2, cells.load_w)

        def cost_w(state: Floats, which: Array | slice = slice(None)) -> Floats:
            risk = dl_risk(state[0], _BLUR) + ul_risk(state[1], state[2], cells.buffer_target_bytes[which], _BLUR)
            return np.asarray(load_price_w[which] * state[0] + price_w * state[3] * risk)

        cell, takes, usable = self._options(report, load)
        state = np.array([*load, report[kpm.UL_OFFERED], report[kpm.CONNECTED]])
        nudged = cost_w(state[:, None] + _NUDGES[:, :, None])
        slopes = (nudged[1:] - nudged[0]) / _NUDGES.sum(axis=1)[:, None]
        linear_w = np.einsum("rku,rku->ku", slopes.take(cell, axis=1), takes)
        offers_w = np.where(usable, linear_w, np.inf)
        ue = np.flatnonzero(linear_w[0] - offers_w.min(axis=0) > least_w)
        column = np.array([np.zeros_like(ue), offers_w[:, ue].argmin(axis=0)])

        # [the cell left or the cell joined, moves]
        ends, change = cell[column, ue], takes[:, column, ue] * np.array([[-1], [1]])
        moved = np.zeros(len(ue), dtype=bool)
        for _ in range(_ROUNDS * (1 + (load.max() > 1))):
            before = state[:, ends]
            costs_w = cost_w(np.stack([before, before + change], axis=1), ends).sum(axis=1)
            gain_w = costs_w[0] - costs_w[1]
            good = np.flatnonzero((gain_w > least_w) & ~moved & (before[3, 1] < self._node.max_ues_per_cell))
            if not good.size:
                break
            good = good[np.argsort(gain_w[good])]
            for end in ends:
                good = np.array([*dict(zip(end[good].tolist(), good.tolist(), strict=True)).values()])
            moved[good] = True
            for side, end in enumerate(ends):
                state[:, end[good]] += change[:, side, good]
        return ue[moved], ends[1, moved]

    def _options(self, report: Report, load: Floats) -> tuple[Ints, Floats, Array]:
        """[the serving cell and the strongest others, UEs]: each cell, what the UE would take, and whether it may go.

        What it takes has a first axis more: downlink, uplink, uplink kbit/s, and one seat.
        """
        estimate, serving, on = self._estimate, report[kpm.UE_CELL], report[kpm.ASLEEP] == 0
        neighbours, rsrp_dbm = report[kpm.UE_NEIGHBOURS].astype(np.intp), report[kpm.UE_RSRP]
        count, width = neighbours.shape
        signal_mw = milliwatts(rsrp_dbm)
        heard_mw = signal_mw * lte.activity(on, np.minimum(load[0], 1)).astype(np.float32).take(neighbours)
        total_mw = estimate.total_mw(heard_mw, estimate.carrier.take(neighbours))

        ue, link = np.arange(count), np.empty((1 + _CHOICES, count), dtype=np.intp)
        left_mw = signal_mw * (heard_mw > 0)
        link[0] = (report[kpm.UE_NEIGHBOURS] == serving[:, None]).argmax(axis=1) + ue * width
        for choice in range(_CHOICES):
            left_mw.put(link[choice], 0)
            link[choice + 1] = left_mw.argmax(axis=1) + ue * width
        cell, level_dbm = neighbours.take(link), rsrp_dbm.take(link)
        rivals_mw = total_mw.take(ue * estimate.carriers + estimate.carrier[cell]) - heard_mw.take(link)
        sinr = signal_mw.take(link) / np.maximum(rivals_mw, estimate.noise_mw)

        takes, dl_kbps, ul_kbps = np.ones((4, *link.shape)), report[kpm.UE_DEMAND_DL], report[kpm.UE_DEMAND_UL]
        takes[0, 0], takes[0, 1:] = dl_need(dl_kbps, sinr[0])[0], dl_need_later(dl_kbps, sinr[1:])
        takes[1] = ul_need(ul_kbps, estimate.ul_snr_db(cell, level_dbm), estimate.cell_snr_db(report)[cell])
        takes[2] = ul_kbps
        return cell, takes, on[cell] & (level_dbm >= self._node.min_rsrp_dbm) & (cell != serving) & (serving >= 0)
