"""Where the UEs are: random waypoints around each UE's own site and the sites next to it."""

import numpy as np

from leanric.arrays import Array, Ints
from leanric.ran.topology import Topology, nearest

_NEARBY_SITES = 7


class Mobility:
    """Sites stand where people are, so each is home to as many UEs as any other. Positions are x + iy in metres."""

    def __init__(self, topology: Topology, rng: np.random.Generator) -> None:
        scenario, sites = topology.scenario, topology.site_position
        self._rng, self._sites, self._area_m = rng, sites, scenario.ues.area_m

        nearby = nearest(sites, sites, _NEARBY_SITES)
        distance_m = np.abs(sites[nearby] - sites[:, None])
        spacing_m = scenario.sites.spacing_m
        # No one sets out for a far-off site, across country that the network never meant to cover.
        self._nearby = np.where(distance_m <= 2.5 * spacing_m, nearby, nearby[:, :1])
        local_spacing_m = distance_m[:, min(3, len(sites) - 1)] if len(sites) > 1 else np.array([spacing_m])
        self._radius_m = 0.6 * np.minimum(local_spacing_m, spacing_m)

        everyone = np.arange(topology.ues)
        self._home = everyone * len(sites) // max(topology.ues, 1)
        self._stride_m = scenario.ues.speed_mps * scenario.period_s * rng.uniform(0.5, 1.5, topology.ues)
        self.moves = bool(self._stride_m.any())
        self.position = self._draw(everyone)
        self._waypoint = self._draw(everyone)

    def advance(self) -> None:
        way = self._waypoint - self.position
        distance_m = np.abs(way)
        self.position = self.position + way * (self._stride_m / np.maximum(distance_m, self._stride_m))
        arrived = (distance_m <= self._stride_m).nonzero()[0]
        if arrived.size:
            self._waypoint[arrived] = self._draw(arrived)

    def park(self, distance_m: float) -> None:
        """Put each UE this far from its own site, for good."""
        self.position, self.moves = self._sites[self._home] + distance_m, False

    def _draw(self, ues: Ints) -> Array:
        a, b, c = self._rng.random((3, len(ues)))
        if self._area_m is not None:
            return np.asarray((a - 0.5 + 1j * (b - 0.5)) * self._area_m)
        # Half of all trips end at home, which is column 0.
        column = (np.maximum(2 * c - 1, 0) * self._nearby.shape[1]).astype(np.intp)
        site = self._nearby[self._home[ues], column]
        return np.asarray(self._sites[site] + self._radius_m[site] * np.sqrt(a) * np.exp(2j * np.pi * b))
