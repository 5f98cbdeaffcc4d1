"""How large a 100% CPU pool is."""

import math

from leanric.ran.load import peak_time_s
from leanric.ran.network import Network
from leanric.ran.topology import Topology
from leanric.ran.world import World

_PERIODS = 45
_SEED = 2**63  # beyond any seed that a run can have


def full_pool_cores(topology: Topology) -> float:
    """The smallest pool with which the baseline misses no deadline in 45 periods held at the traffic's peak.

    The sample has a seed of its own and no surges, so the pool depends on neither a run's seed nor its duration.
    """
    world = World(topology, _SEED)
    world.surges.clear()
    network = Network(world, math.inf)
    time_s = peak_time_s(topology.load)
    return max(network.step(world.advance(time_s)).peak_need_cores for _ in range(_PERIODS))
