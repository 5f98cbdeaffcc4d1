"""Seats as many UEs as the awake cells can hold, and keeps that true as cells are switched."""

from collections.abc import Iterator

import numpy as np

from leanric.arrays import Bools
from leanric.study.snapshot import Plan, Snapshot


class Matching:
    """A maximum matching by augmenting paths. A set of cells is the bits of an int."""

    def __init__(self, snapshot: Snapshot) -> None:
        """All cells are on, and each UE has its strongest if that has room."""
        self._snapshot, self.reach = snapshot, snapshot.reach
        ues, cells = self.reach.shape
        self._capacity = snapshot.max_ues_per_cell
        self._hears = [int.from_bytes(row, "little") for row in np.packbits(self.reach, axis=1, bitorder="little")]
        self._awake: int = (1 << cells) - 1
        self._roomy = self._awake
        self.on = np.ones(cells, dtype=bool)
        self.serving = np.full(ues, -1)
        self.members: list[list[int]] = [[] for _ in range(cells)]
        self.waiting: list[int] = []
        """UEs that some cell reaches, and that have none."""
        strongest = np.where(self.reach, snapshot.rss_dbm, -np.inf).argmax(axis=1).tolist()
        for ue in np.flatnonzero(self.reach.any(axis=1)).tolist():
            if self._roomy >> strongest[ue] & 1:
                self._seat(ue, strongest[ue])
            else:
                self.waiting.append(ue)
        self.settle()

    def wake(self, cell: int) -> None:
        self.on[cell] = True
        self._awake |= 1 << cell
        self._roomy |= 1 << cell

    def sleep(self, cell: int) -> None:
        self.on[cell] = False
        self._awake &= ~(1 << cell)
        self._roomy &= ~(1 << cell)
        self.serving[self.members[cell]] = -1
        self.waiting += self.members[cell]
        self.members[cell] = []

    def settle(self) -> list[int]:
        """Seat whoever can be seated. Returns the full cells that stand in the way of the rest."""
        blocked, waiting, self.waiting = 0, self.waiting, []
        for ue in waiting:
            if roomy := self._hears[ue] & self._roomy:
                self._seat(ue, roomy.bit_length() - 1)
            elif (searched := self._make_room(ue, blocked)) is not None:
                blocked = searched
                self.waiting.append(ue)
        return list(_cells(blocked))

    def try_sleep(self, cell: int) -> bool:
        """Sleep a cell, unless fewer UEs would be served."""
        before = len(self.waiting)
        self.sleep(cell)
        self.settle()
        if len(self.waiting) == before:
            return True
        self.wake(cell)
        self.settle()
        return False

    def plan(self, on: Bools) -> Plan:
        """Switch to `on`, and give each UE the strongest cell that has room."""
        for cell in np.flatnonzero(on != self.on).tolist():
            (self.wake if on[cell] else self.sleep)(cell)
        self.settle()
        for ue in np.flatnonzero(self.serving >= 0).tolist():
            self._unseat(ue)
            self._seat(ue, max(_cells(self._hears[ue] & self._roomy), key=self._snapshot.rss_dbm[ue].__getitem__))
        return Plan(np.array([bool(members) for members in self.members]), self.serving.copy())

    def _make_room(self, ue: int, blocked: int) -> int | None:
        """Shift UEs along a chain of full cells. If no chain ends in room, returns `blocked` and the cells searched."""
        hears, unseen = self._hears, self._awake & ~blocked
        entered_by: dict[int, int] = {}
        queue = [ue]
        for mover in queue:
            if not (fresh := hears[mover] & unseen):
                continue
            if roomy := fresh & self._roomy:
                target = roomy.bit_length() - 1
                while mover != ue:
                    left = self._unseat(mover)
                    self._seat(mover, target)
                    mover, target = entered_by[left], left
                self._seat(ue, target)
                return None
            unseen ^= fresh
            for cell in _cells(fresh):
                entered_by[cell] = mover
                queue += self.members[cell]
        return self._awake & ~unseen

    def _seat(self, ue: int, cell: int) -> None:
        self.serving[ue] = cell
        self.members[cell].append(ue)
        if len(self.members[cell]) == self._capacity:
            self._roomy ^= 1 << cell

    def _unseat(self, ue: int) -> int:
        cell = int(self.serving[ue])
        self.members[cell].remove(ue)
        self._roomy |= 1 << cell
        return cell


def _cells(bits: int) -> Iterator[int]:
    while bits:
        cell = bits.bit_length() - 1
        bits ^= 1 << cell
        yield cell
