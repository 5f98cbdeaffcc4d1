"""A bench in place of a city: UEs stay at their sites, and their SNR follows the scenario's script."""

import numpy as np

from leanric.arrays import Floats
from leanric.ran.association import Association
from leanric.ran.channel import Links
from leanric.ran.topology import Topology
from leanric.ran.world import Moment, World
from leanric.scenario.schema import Script

_BENCH_M = 25


class ScriptedWorld(World):
    """The seed still draws arrivals, fading, the load's wander, and each stage's shadowing."""

    def __init__(self, topology: Topology, seed: int, script: Script) -> None:
        super().__init__(topology, seed)
        self._script = script
        self._mobility.park(_BENCH_M)
        self._links = self.channel.links(self._mobility.position)
        self._pace = np.resize(script.pace, len(topology.site_position))[topology.layout.site]

    def advance(self, time_s: float) -> Moment:
        scenario, script = self.topology.scenario, self._script
        trip = time_s / scenario.period_s / (script.round_trip * self._pace) % 1
        snr_db = script.far_snr_db + (script.near_snr_db - script.far_snr_db) * np.abs(2 * trip - 1)
        self._snr_db = self._rng.normal(snr_db, scenario.radio.shadowing_db)
        return super().advance(time_s)

    def uplink_snr_db(self, links: Links, users: Association) -> Floats:
        return np.asarray(self._snr_db[users.serving])


def make_world(topology: Topology, seed: int) -> World:
    script = topology.scenario.script
    return World(topology, seed) if script is None else ScriptedWorld(topology, seed, script)
