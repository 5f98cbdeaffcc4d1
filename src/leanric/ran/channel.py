"""How well each UE hears the cells around it."""

import math
from typing import NamedTuple

import numpy as np

from leanric.arrays import Array, Bools, Floats, Ints
from leanric.jit import kernel
from leanric.ran.propagation import SHADOW_PIXEL_M, SHADOW_PIXELS, path_loss_db, shadow_map_db
from leanric.ran.topology import Topology, nearest

# Loss is tabulated against the root of the distance, out to 100 km, and interpolated to within 0.02 dB.
_STEPS_PER_ROOT_M = 4
_TABLE_DISTANCE_M = (np.arange(1266) / _STEPS_PER_ROOT_M) ** 2


class Links(NamedTuple):
    """[UEs, neighbours]. Signals are over the whole carrier, and are what the cell would give if it were awake."""

    cell: Ints
    rss_dbm: Floats
    rss_mw: Floats


class Channel:
    """Path loss, antenna pattern and shadowing: a fixed function of where a UE stands."""

    def __init__(self, topology: Topology, rng: np.random.Generator, position: Array) -> None:
        layout, scenario = topology.layout, topology.scenario
        self._topology = topology
        self._nearest_site = nearest(position, topology.site_position, 1)[:, 0].copy()

        kinds, kind = np.unique(np.stack([layout.frequency_ghz, layout.height_m], axis=1), axis=0, return_inverse=True)
        loss_db = path_loss_db(scenario.radio.propagation, _TABLE_DISTANCE_M, kinds[:, :1], kinds[:, 1:])
        # Every site reads the one shadow map at an offset of its own, so a site's cells are shadowed alike.
        shift = rng.integers(SHADOW_PIXELS, size=(len(topology.site_position), 2))[layout.site]
        self._fixed = (
            layout.site,
            topology.position,
            layout.tx_dbm + scenario.sites.antenna_gain_db,
            np.radians(layout.azimuth_deg),
            kind,
            loss_db.astype(np.float32),
            shift,
            shadow_map_db(rng, scenario.radio.shadowing_db),
            SHADOW_PIXEL_M,
        )

    def links(self, position: Array) -> Links:
        """Each UE's list: the cells nearest to its nearest site."""
        topology = self._topology
        if topology.site_cells.shape[1] < topology.cells:
            _follow(position, topology.site_cells, topology.layout.site, topology.site_position, self._nearest_site)
        cell = topology.site_cells.take(self._nearest_site, axis=0)
        return _links(cell, self.rss_dbm(position, cell))

    def reach_awake(self, links: Links, position: Array, on: Bools) -> Links:
        """Where the nearer half of a UE's list sleeps, put the strongest awake cell of all in the list's last place."""
        listed = links.cell.shape[1]
        if listed == len(on) or not 0 < np.count_nonzero(on) <= len(on) - listed // 2:
            return links
        remote_site = on[self._topology.site_cells[:, : listed // 2]].sum(axis=1) == 0
        if not remote_site.any():
            return links
        cell, rss_dbm = links.cell.copy(), links.rss_dbm.copy()
        awake = np.flatnonzero(on).astype(np.int32)
        remote = np.flatnonzero(remote_site[self._nearest_site])
        for ues in np.array_split(remote, 1 + len(remote) * len(awake) // 1_000_000):
            heard_dbm = self.rss_dbm(position[ues], np.tile(awake, (len(ues), 1)))
            best = awake[heard_dbm.argmax(axis=1)]
            new = (cell[ues] != best[:, None]).all(axis=1)
            cell[ues[new], -1], rss_dbm[ues[new], -1] = best[new], heard_dbm.max(axis=1)[new]
        return _links(cell, rss_dbm)

    def rss_dbm(self, position: Array, cell: Ints) -> Floats:
        """[UEs, n], for the cells [UEs, n]."""
        rss_dbm = np.empty(cell.shape, dtype=np.float32)
        _measure(position, cell, rss_dbm, *self._fixed)
        return rss_dbm


def _links(cell: Ints, rss_dbm: Floats) -> Links:
    return Links(cell, rss_dbm, np.exp(rss_dbm * np.float32(math.log(10) / 10)))


@kernel
def _follow(position: Array, site_cells: Ints, site_of: Ints, site_position: Array, nearest_site: Ints) -> None:
    """Walk each UE's nearest site along the sites' own neighbour lists, which needs no search of the whole network."""
    for ue in range(len(position)):
        start, least = -1, math.inf
        while start != nearest_site[ue]:
            start = nearest_site[ue]
            for k in range(site_cells.shape[1]):
                site = site_of[site_cells[start, k]]
                way = position[ue] - site_position[site]
                squared = way.real * way.real + way.imag * way.imag
                if squared < least:
                    least, nearest_site[ue] = squared, site


@kernel
def _measure(
    position: Array,
    cell: Ints,
    rss_dbm: Floats,
    site: Ints,
    cell_position: Array,
    eirp_dbm: Floats,
    azimuth: Floats,
    kind: Ints,
    loss_db: Floats,
    shift: Ints,
    shadow_db: Floats,
    pixel_m: float,
) -> None:
    wrap, last = len(shadow_db) - 1, loss_db.shape[1] - 2.0
    for ue in range(cell.shape[0]):
        px, py = math.floor(position[ue].real / pixel_m), math.floor(position[ue].imag / pixel_m)
        last_site, way, i, part, shadow = -1, 0j, np.uint32(0), 0.0, 0.0
        for k in range(cell.shape[1]):
            c = np.uint32(cell[ue, k])
            if site[c] != last_site:
                last_site, way = site[c], position[ue] - cell_position[c]
                at = math.sqrt(math.sqrt(np.float32(way.real * way.real + way.imag * way.imag))) * _STEPS_PER_ROOT_M
                i = np.uint32(at if at < last else last)
                part = at - i
                shadow = shadow_db[(px + shift[c, 0]) & wrap, (py + shift[c, 1]) & wrap]
            table = np.uintp(kind[c])
            loss = loss_db[table, i] + part * (loss_db[table, i + 1] - loss_db[table, i])
            if not math.isnan(azimuth[c]):
                # TR 38.901's sector: 65° wide at half power, and 30 dB down at most.
                off = (math.atan2(way.real, way.imag) - azimuth[c] + math.pi) % (2 * math.pi) - math.pi
                sector = 12 * (off / math.radians(65)) * (off / math.radians(65))
                loss += sector if sector < 30 else 30.0
            rss_dbm[ue, k] = eirp_dbm[c] - loss + shadow
