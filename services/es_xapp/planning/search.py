"""The fewest cells, by local search with weights on the UEs that are hard to serve."""

import math

import numpy as np

from es_xapp.planning.matching import Matching
from leanric.arrays import Bools, Ints
from leanric.study.snapshot import Plan, Snapshot

_SWAPS, _SWAPS_PER_CELL = 1000, 15
_TABU_SWAPS = 3


def plan(snapshot: Snapshot) -> Plan:
    """Whenever all are served, sleep one more cell; then swap cells until all are served again.

    The work is counted in swaps, not seconds, so a snapshot gets the same plan on any machine.
    """
    matching = Matching(snapshot)
    hopeless = len(matching.waiting)
    fewest = math.ceil(np.count_nonzero(matching.serving >= 0) / snapshot.max_ues_per_cell)
    search = _Search(matching)
    best, swaps = matching.on.copy(), min(_SWAPS, _SWAPS_PER_CELL * len(matching.on))
    while search.swaps < swaps:
        if len(matching.waiting) > hopeless:
            search.swap()
            continue
        best = matching.on.copy()
        if np.count_nonzero(best) == fewest:
            break
        search.sleep_one()
    return matching.plan(best)


class _Search:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        self._reach = np.ascontiguousarray(matching.reach.T, dtype=np.float32)
        self._covers = self._reach.sum(axis=0)
        """How many awake cells reach each UE."""
        self._weight = np.ones_like(self._covers)
        self._switched_at = np.full(len(matching.on), -_TABU_SWAPS - 1)
        self._blocking: list[int] = []
        self._rng = np.random.default_rng(0)
        self.swaps = 0

    def sleep_one(self) -> None:
        """Sleep the cell that is missed least: a UE misses it more, the fewer others it has."""
        matching = self._matching
        missed = self._weight / np.maximum(self._covers, 1) ** 3
        cells = self._free(matching.on)
        cell = int(cells[(self._reach[cells] @ missed).argmin()])
        matching.sleep(cell)
        self._covers -= self._reach[cell]
        self._switched_at[cell] = self.swaps
        self._blocking = matching.settle()

    def swap(self) -> None:
        matching = self._matching
        self.swaps += 1
        waiting = matching.waiting
        # A UE may also be helped by a cell that draws others off the full ones around it.
        crowd = [ue for cell in self._blocking for ue in matching.members[cell]]
        self._weight[waiting] += 1
        wanted = self._weight / (1 + self._covers) ** 3
        wanted[waiting] = self._weight[waiting]
        if crowd:
            self._weight[crowd] += len(waiting) / len(crowd)
            wanted[crowd] += self._weight[crowd] * (len(waiting) / len(crowd))
        helpful = matching.reach[waiting[self._rng.integers(len(waiting))]] & ~matching.on
        cells = self._free(helpful if helpful.any() else ~matching.on)
        cell = int(cells[(self._reach[cells] @ wanted).argmax()])
        matching.wake(cell)
        self._covers += self._reach[cell]
        self._switched_at[cell] = self.swaps
        self.sleep_one()

    def _free(self, among: Bools) -> Ints:
        """Those not switched lately, or all of them if there are none."""
        rested = among & (self._switched_at < self.swaps - self._rng.integers(_TABU_SWAPS)) if self.swaps else among
        return (rested if rested.any() else among).nonzero()[0]
