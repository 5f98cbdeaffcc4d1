"""Everything that no control can change: where the UEs are, what they hear and what they ask for."""

from typing import NamedTuple

import numpy as np

from leanric.arrays import Array, Floats, Ints
from leanric.ran import downlink, uplink
from leanric.ran.association import Association
from leanric.ran.channel import Channel, Links
from leanric.ran.downlink import per_cell
from leanric.ran.load import OfferedLoad
from leanric.ran.mobility import Mobility
from leanric.ran.topology import Topology
from leanric.scenario.schema import Surge

_SERIES_ROWS = 256


class Moment(NamedTuple):
    """The world in one period. Demands and positions are [UEs]."""

    position: Array
    links: Links
    dl_bps: Floats
    ul_bps: Floats
    series_row: Ints
    """[2, cells]: which of the world's slot series each cell's arrivals and fading follow."""


class World:
    """One world feeds both the controlled network and its baseline, and makes every random draw."""

    def __init__(self, topology: Topology, seed: int) -> None:
        scenario = topology.scenario
        walking, shadowing, loading, self._rng = np.random.default_rng(seed).spawn(4)
        self.topology = topology
        self.surges: list[Surge] = list(scenario.traffic.surges)
        self._mobility = Mobility(topology, walking)
        self.channel = Channel(topology, shadowing, self._mobility.position)
        self._links = self.channel.links(self._mobility.position)
        self._load = OfferedLoad(topology, loading)
        self._appetite = self._rng.lognormal(0, 0.5, topology.ues)
        self._all_on = np.ones(topology.cells, dtype=bool)
        self._home = Association(topology)
        self._ul_capacity_bps = topology.decoder.capacity_bps(scenario.radio.fading_db)
        self.series = _slot_series(self._rng, max(1, round(scenario.period_s / uplink.SLOT_S)))

    def advance(self, time_s: float) -> Moment:
        """The period whose middle is `time_s`."""
        if self._mobility.moves:
            self._mobility.advance()
            self._links = self.channel.links(self._mobility.position)
        position = self._mobility.position
        dl_bps, ul_bps = self._demand_bps(*self._load.draw(time_s))
        for surge in self.surges:
            if surge.start_s <= time_s < surge.start_s + surge.duration_s:
                inside = np.abs(position - complex(surge.x_m, surge.y_m)) <= surge.radius_m
                dl_bps[inside] *= surge.factor
                ul_bps[inside] *= surge.factor
        row = (self._rng.random((2, self.topology.cells)) * _SERIES_ROWS).astype(np.intp)
        return Moment(position, self._links, dl_bps, ul_bps, row)

    def uplink_snr_db(self, links: Links, users: Association) -> Floats:
        """[UEs], at each UE's serving cell."""
        rss_dbm = links.rss_dbm[np.arange(len(users.column)), users.column]
        return uplink.ue_snr_db(self.topology.layout.tx_dbm[users.serving] - rss_dbm)

    def _demand_bps(self, dl_load: Floats, ul_load: Floats) -> tuple[Floats, Floats]:
        """Split each area's load among the UEs that its cell serves when all are on, and turn it into bit rates."""
        topology, home, cells = self.topology, self._home, self.topology.cells
        home.update(self._links, self._all_on)
        cell, covered = home.serving, home.serving >= 0

        dl_load = dl_load * (home.connected > 0)
        _, rate_bps = downlink.link_rates(self._links, home, topology.carrier, self._all_on, dl_load)
        weight = self._appetite * rate_bps**topology.scenario.traffic.elasticity
        dl_bps = weight * (dl_load / nonzero(per_cell(cell, weight / rate_bps, cells)))[cell]

        appetite = nonzero(per_cell(cell, self._appetite, cells))
        snr_db = per_cell(cell, self._appetite * self.uplink_snr_db(self._links, home), cells) / appetite
        capacity_bps = np.interp(snr_db, uplink.SNR_GRID_DB, self._ul_capacity_bps)
        ul_bps = self._appetite * (ul_load * capacity_bps / appetite)[cell]
        return np.where(covered, dl_bps, 0), ul_bps * covered


def nonzero(divisor: Floats) -> Floats:
    """For ratios that are 0 where their divisor is."""
    return np.maximum(divisor, 1e-30)


def _slot_series(rng: np.random.Generator, slots: int) -> Floats:
    """[2, rows, slots]. Drawing rows from a stock is many times faster than drawing every slot afresh."""
    shape = (_SERIES_ROWS, slots)
    series = np.stack([rng.standard_gamma(16, shape) / 4, rng.standard_normal(shape)])
    return np.asarray(series - series.mean(axis=2, keepdims=True))
