"""Keeps each cell's history as the reports tell it, and holds back what was refused or would be flapping."""

import numpy as np

from leanric.arrays import Bools, Ints
from leanric.e2.rc import STALE_AFTER_STEPS
from leanric.xapp import Controls, Report, kpm

_DAY_S = 86_400.0
_FIRST_BACK_OFF_S, _LONGEST_BACK_OFF_S = 300.0, 3600.0


class Switchboard:
    def __init__(self, cells: int, sleeps_per_day: int = 1) -> None:
        self.on = np.ones(cells, dtype=bool)
        self.switched_s = np.full(cells, -np.inf)
        self.changed = False
        """Whether the last report showed a switch."""
        self._slept_s = np.full((cells, sleeps_per_day), -np.inf)
        self._asked_step = np.full(cells, np.inf)
        self._back_off_s, self._barred_until_s = np.zeros(cells), np.full(cells, -np.inf)
        self._step, self._time_s = 0, 0.0

    def observe(self, report: Report) -> None:
        self._step, self._time_s = report.step, report.time_s
        on = report[kpm.ASLEEP] == 0
        switched = on != self.on
        self.on, self.changed = on, bool(switched.any())
        if self.changed:
            self.switched_s[switched], self._asked_step[switched], self._back_off_s[switched] = report.time_s, np.inf, 0
            self._barred_until_s[switched] = -np.inf
            slept = np.flatnonzero(switched & ~on)
            self._slept_s[slept, self._slept_s[slept].argmin(axis=1)] = report.time_s
        refused = self._asked_step <= report.step - STALE_AFTER_STEPS
        if refused.any():
            self._back_off_s[refused] = np.clip(2 * self._back_off_s[refused], _FIRST_BACK_OFF_S, _LONGEST_BACK_OFF_S)
            self._barred_until_s[refused], self._asked_step[refused] = report.time_s + self._back_off_s[refused], np.inf

    @property
    def free(self) -> Bools:
        """Cells with no order on its way, and none refused lately."""
        return np.asarray(np.isinf(self._asked_step) & (self._barred_until_s <= self._time_s))

    @property
    def sleeps_left(self) -> Ints:
        """In the 24 hours up to now."""
        return np.asarray((self._slept_s <= self._time_s - _DAY_S).sum(axis=1))

    def hold_awake(self, cells: Ints) -> None:
        """Treat those of the cells that are awake as if they had just woken."""
        self.switched_s[cells[self.on[cells]]] = self._time_s

    def switch(self, cell: int, reason: str, controls: Controls) -> None:
        (controls.sleep if self.on[cell] else controls.wake)(cell, reason)
        self._asked_step[cell] = self._step
