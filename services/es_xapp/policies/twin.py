"""A model of the network, made of its own reports, that says what switching each cell would do."""

from typing import NamedTuple

import numpy as np

from es_xapp.policies.estimate import Estimate, dl_need, milliwatts, ul_load
from es_xapp.policies.risk import dl_risk, ul_risk
from leanric import lte
from leanric.arrays import Bools, Floats, Ints
from leanric.xapp import Report, kpm

_HYSTERESIS_DB = 2.0
_OUTAGE_WEIGHT = 10.0  # equal service allows a tenth as much outage as missed QoS


class Samples(NamedTuple):
    """UEs as some reports saw them. The first four are [samples, neighbours], in the order that a UE prefers."""

    cell: Ints
    reaches: Bools
    signal_mw: Floats
    ul_snr_db: Floats
    carrier: Ints
    dl_kbps: Floats
    ul_kbps: Floats
    ues: Floats
    """How many UEs each sample stands for. The demands are those of that many."""


class Outlook(NamedTuple):
    """For each cell, asleep against awake, with all others as they are."""

    load: Floats
    """[downlink or uplink, cells], as things are."""
    saved_w: Floats
    failures: Floats
    """How many more UEs would fail, on average."""
    quiet_w: Floats
    """What the change in interference is worth."""
    harm_w: Floats
    """What one more unit of a cell's activity would cost the UEs of others."""
    cell: Ints
    partner: Ints
    """With `cell`, [pairs]: switching the first moves UEs to or from the second."""
    shift: Floats
    """[pairs]: the load that moves."""
    worst: Floats
    """[downlink or uplink, cells]: the load of the busiest partner while the cell sleeps."""

    def gain_w(self, price_w: float) -> Floats:
        return np.asarray(self.saved_w + self.quiet_w - price_w * self.failures)

    def apart(self, worth: Floats) -> list[int]:
        """The cells worth switching, best first, less those whose outlook an earlier one would change."""
        large = self.shift > 0.04
        partners = self.partner[large].tolist()
        starts = np.searchsorted(self.cell[large], np.arange(len(worth) + 1)).tolist()
        chosen: list[int] = []
        touched: set[int] = set()
        for cell in np.argsort(-worth, kind="stable")[: np.count_nonzero(worth > 0)].tolist():
            involved = {cell, *partners[starts[cell] : starts[cell + 1]]}
            if touched.isdisjoint(involved):
                touched |= involved
                chosen.append(cell)
        return chosen

    def reason(self, cell: int, *, sleep: bool) -> str:
        busiest = f"{100 * self.worst[:, cell].max():.0f}% load"
        saved_w = self.saved_w[cell] + self.quiet_w[cell]
        if sleep:
            return f"it saves about {max(saved_w, 0):.0f} W, and leaves its neighbours within {busiest}"
        if saved_w < 0:
            return f"serving its UEs from other cells takes {-saved_w:.0f} W more"
        return f"without it, a neighbour heads for {busiest}"


class Twin:
    """UEs go where the node's own mobility management would put them, and interference follows load."""

    def __init__(self, estimate: Estimate, preference_db: float) -> None:
        self._estimate, self._cells, self._preference_db = estimate, estimate.node.cells, preference_db
        self.node = estimate.node
        pairs, pair = np.unique(self._cells.site * estimate.carriers + estimate.carrier, return_inverse=True)
        sites = pairs // estimate.carriers
        self._layer = (pair - np.searchsorted(sites, self._cells.site)).astype(np.int32)
        self._layers = np.bincount(sites)[self._cells.site].astype(np.int32)
        self._levelling_db = (20 * np.log10(self._cells.frequency_ghz) * (preference_db > 0)).astype(np.float32)

    def sample(self, report: Report) -> Samples:
        """UEs are taken to favour a site's carriers in turn, which spreads them as real networks do."""
        cell, rsrp_dbm = report[kpm.UE_NEIGHBOURS].astype(np.intp), report[kpm.UE_RSRP]
        ue, site = np.arange(len(cell), dtype=np.int32)[:, None], self._cells.site
        reaches = rsrp_dbm >= self._estimate.node.min_rsrp_dbm
        rank_db = rsrp_dbm + self._levelling_db[cell]
        rank_db += np.float32(self._preference_db) * (ue % self._layers[cell] == self._layer[cell])
        rank_db += np.float32(_HYSTERESIS_DB) * (site[cell] == site[report[kpm.UE_CELL], None])
        order = np.argsort(np.where(reaches, -rank_db, np.inf)) + ue * cell.shape[1]
        cell, rsrp_dbm = cell.take(order), rsrp_dbm.take(order)
        return Samples(
            *(cell, reaches.take(order), milliwatts(rsrp_dbm), self._estimate.ul_snr_db(cell, rsrp_dbm)),
            self._estimate.carrier.take(cell),
            *(report[kpm.UE_DEMAND_DL], report[kpm.UE_DEMAND_UL], np.ones(len(cell))),
        )

    def assess(self, samples: Samples, on: Bools, dl_load: Floats, price_w: float, blur: float) -> Outlook:
        """`dl_load` sets the interference, and `price_w` is what one failing UE is worth."""
        cells, (count, width) = len(on), samples.cell.shape
        activity = lte.activity(on, np.minimum(dl_load, 1)).astype(np.float32)
        heard_mw = samples.signal_mw * activity.take(samples.cell)
        total_mw = self._estimate.total_mw(heard_mw, samples.carrier)

        # Links are flat indices into [samples, neighbours].
        awake, start = (heard_mw > 0) & samples.reaches, np.arange(count) * width
        first = awake.argmax(axis=1) + start
        served = awake.take(first)
        awake.put(first, False)
        second = awake.argmax(axis=1) + start
        has_second = awake.take(second)
        ahead = np.flatnonzero((np.arange(width) < np.where(served, first - start, width)[:, None]) & samples.reaches)

        def carried(link: Ints, row: Ints, exists: Bools | bool, less_mw: Floats | float) -> tuple[Floats, Floats]:
            """[downlink, uplink kbit/s, that times SNR, UEs], and how the first grows with a milliwatt of rivals."""
            rivals_mw = total_mw[row, samples.carrier.take(link)] - heard_mw.take(link) - less_mw
            rivals_mw = np.maximum(rivals_mw, self._estimate.noise_mw)
            need, slope = dl_need(samples.dl_kbps[row], samples.signal_mw.take(link) / rivals_mw)
            ul_kbps, ues = samples.ul_kbps[row], samples.ues[row]
            sums = np.stack([np.minimum(need, ues), ul_kbps, ul_kbps * samples.ul_snr_db.take(link), ues])
            return np.where(exists, sums, 0), slope * (exists & (need < ues)) / rivals_mw

        rows, row_ahead = np.arange(count), ahead // width
        home, carrier = samples.cell.take(first), samples.carrier.take(first)
        now, per_mw = carried(first, rows, served, 0.0)
        away, _ = carried(second, rows, has_second, heard_mw.take(first) * (samples.carrier.take(second) == carrier))
        drawn, _ = carried(ahead, row_ahead, True, 0.0)
        sums = _add(home, now, cells)
        woken = samples.cell.take(ahead)
        own = sums + _add(woken, drawn, cells)

        # A sleep gives UEs to partners, and a wake takes UEs from them.
        keys = np.r_[home * cells + samples.cell.take(second), woken * cells + home[row_ahead]]
        keys, pair = np.unique(keys, return_inverse=True)
        cell, partner = np.divmod(keys, cells)
        before = sums[:, partner]
        after = before + _add(pair, np.concatenate([away, -now[:, row_ahead]], axis=1), len(keys))
        load, own_load, after_load = _load(sums), _load(own), _load(after)
        sign = np.where(on, 1.0, -1.0)

        def over_partners(change: Floats) -> Floats:
            return np.asarray(sign * np.bincount(cell, change, cells))

        more_dl = after_load[0] - load[0, partner]
        saved_w = self._cells.idle_w - self._cells.sleep_w + self._cells.load_w * own_load[0]
        saved_w -= over_partners(self._cells.load_w[partner] * more_dl)
        stranded = np.bincount(home, now[3] * ~has_second, cells) + np.bincount(
            woken, drawn[3] * ~served[row_ahead], cells
        )
        target_bytes = self._cells.buffer_target_bytes
        failing = _failing(load, sums, target_bytes, blur)
        failures = over_partners(_failing(after_load, after, target_bytes[partner], blur) - failing[partner])
        failures += _OUTAGE_WEIGHT * stranded - _failing(own_load, own, target_bytes, blur)

        # What one more unit of each cell's activity costs the UEs that hear it and would stay where they are.
        marginal = sums[3] * (dl_risk(load[0] + 0.01, blur) - dl_risk(load[0], blur))
        load_price_w = self._cells.load_w + price_w * marginal / 0.01
        harm = samples.signal_mw * (samples.carrier == carrier[:, None])
        harm *= (load_price_w[home] * per_mw).astype(np.float32)[:, None]
        harm.put(first, 0)
        harm.put(ahead, 0)
        harm_w = np.bincount(samples.cell.ravel(), harm.ravel(), cells).astype(np.float64)
        quiet_w = harm_w * lte.activity(np.ones_like(on), np.minimum(own_load[0], 1))
        quiet_w -= over_partners(harm_w[partner] * (1 - lte.IDLE_ACTIVITY) * more_dl)

        shift, worst = np.abs(after_load - load[:, partner]).max(axis=0, initial=0), np.zeros((2, cells))
        for direction in range(2):
            busiest = np.maximum(after_load[direction], load[direction, partner]) * (shift > 0.01)
            np.maximum.at(worst[direction], cell, busiest)
        return Outlook(load, saved_w, failures, quiet_w, harm_w, cell, partner, shift, worst)


def _add(index: Ints, rows: Floats, size: int) -> Floats:
    return np.stack([np.bincount(index, row, size) for row in rows]).astype(np.float64, copy=False)


def _load(sums: Floats) -> Floats:
    return np.stack([sums[0], ul_load(sums[1], sums[2] / np.maximum(sums[1], 1e-6))])


def _failing(load: Floats, sums: Floats, target_bytes: Floats, blur: float) -> Floats:
    return np.asarray(sums[3] * (dl_risk(load[0], blur) + ul_risk(load[1], sums[1], target_bytes, blur)))
