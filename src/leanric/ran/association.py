"""Which cell serves each UE: the node's own mobility management."""

import math
from typing import Any

import numpy as np

from leanric.arrays import Bools, Floats, Ints
from leanric.jit import kernel
from leanric.ran.channel import Links
from leanric.ran.topology import Topology


class Association:
    """A UE takes the best awake cell that has room, and leaves it for one that is better by the hysteresis.

    A UE that a controller has handed over stays until its cell falls further behind the best than it was then.
    """

    def __init__(self, topology: Topology, copies: int = 1) -> None:
        """Training runs `copies` of the network as one, with their cells and UEs numbered copy after copy."""
        radio, ues, cells = topology.scenario.radio, topology.ues * copies, topology.cells * copies
        self.serving = np.full(ues, -1, dtype=np.int32)
        self.column = np.zeros(ues, dtype=np.int32)
        """Where the serving cell stands in the UE's list."""
        self.steered_db = np.zeros(ues)
        self.connected = np.zeros(cells, dtype=np.int32)
        self.handovers = np.zeros(cells, dtype=np.int32)
        """Into each cell, since the start."""
        self._everyone = np.arange(ues)
        # Left to signal alone, a site's lowest carrier would take everyone.
        levelling_db = 20 * np.log10(topology.layout.frequency_ghz) * (radio.carrier_preference_db > 0)
        self._rules: tuple[Any, ...] = (
            *(np.tile(column, copies) for column in (levelling_db, topology.layer, topology.layers)),
            float(radio.carrier_preference_db),
            *(float(radio.hysteresis_db), float(radio.min_rss_dbm), radio.max_ues_per_cell),
        )

    def update(self, links: Links, on: Bools, ues: Ints | None = None) -> None:
        state: tuple[Any, ...] = (self.serving, self.column, self.steered_db, self.connected, self.handovers)
        _attach(self._everyone if ues is None else ues, links.cell, links.rss_dbm, on, *state, *self._rules)

    def evacuate(self, cell: int, links: Links, on: Bools) -> int:
        """Move everyone off a cell that is not `on`. If some would be stranded, move no one and return how many."""
        ues = np.flatnonzero(self.serving == cell)
        before = self.column[ues], self.steered_db[ues], self.connected.copy(), self.handovers.copy()
        self.update(links, on, ues)
        stranded = int(np.count_nonzero(self.serving[ues] < 0))
        if stranded:
            self.serving[ues] = cell
            self.column[ues], self.steered_db[ues], self.connected, self.handovers = before
        return stranded

    def steer(self, ue: int, cell: int, column: int) -> None:
        if self.serving[ue] >= 0:
            self.connected[self.serving[ue]] -= 1
            self.handovers[cell] += self.serving[ue] != cell
        self.connected[cell] += 1
        self.serving[ue], self.column[ue], self.steered_db[ue] = cell, column, math.inf


@kernel
def _attach(
    ues: Ints,
    cell: Ints,
    rss_dbm: Floats,
    on: Bools,
    serving: Ints,
    column: Ints,
    steered_db: Floats,
    connected: Ints,
    handovers: Ints,
    levelling_db: Floats,
    layer: Ints,
    layers: Ints,
    preference_db: float,
    hysteresis_db: float,
    min_rss_dbm: float,
    capacity: int,
) -> None:
    for ue in ues:
        old = serving[ue]
        best, best_db, own_db = -1, -math.inf, -math.inf
        for k in range(cell.shape[1]):
            c = np.uint32(cell[ue, k])
            rank_db = rss_dbm[ue, k] + levelling_db[c]
            if c != old and (rank_db + preference_db <= best_db or connected[c] >= capacity):
                continue
            if not on[c] or rss_dbm[ue, k] < min_rss_dbm:
                continue
            if ue % layers[c] == layer[c]:
                rank_db += preference_db
            if c == old:
                column[ue], own_db = k, rank_db
            if rank_db > best_db:
                best, best_db = k, rank_db
        if own_db > -math.inf and best_db - own_db <= hysteresis_db + steered_db[ue]:
            if best_db - own_db < steered_db[ue]:
                steered_db[ue] = best_db - own_db
            continue
        serving[ue], steered_db[ue] = -1, 0.0
        if old >= 0:
            connected[old] -= 1
        if best >= 0:
            serving[ue], column[ue] = cell[ue, best], best
            connected[serving[ue]] += 1
            if old >= 0:
                handovers[serving[ue]] += 1
