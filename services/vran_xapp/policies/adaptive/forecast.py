"""Forecasts a quantity one period ahead: it stays as it is, unless it has been seen to repeat."""

import numpy as np

from leanric.arrays import Floats

LONGEST_CYCLE = 200
"""In periods."""
_MEMORY = 60
_CLEARLY_BETTER = 0.6


class Forecast:
    """Scores "as it was n periods ago" for every n and cell. With n = 1, that is "as it is now"."""

    def __init__(self, cells: int, start: float, spread: float) -> None:
        self.mean = np.full(cells, start)
        self.spread = np.full(cells, spread)
        """The root mean square error so far."""
        self._past = np.full((LONGEST_CYCLE, cells), np.nan, np.float32)
        self._error = np.full((LONGEST_CYCLE, cells), spread**2, np.float32)
        self._seen = np.zeros(cells, np.float32)
        self._latest = self._usual = self.mean
        self._reversion = np.array([0.0, spread**2])
        """Sums that give how much of a departure from the usual is gone one period later, in all cells."""

    def update(self, values: Floats) -> None:
        """[cells], NaN where there is nothing to learn from."""
        squares = np.square(self._past - values.astype(np.float32))
        scored = ~np.isnan(squares[0])
        # A cycle that cannot be scored yet keeps level with "no change", and so wins once it gets a jump right.
        np.copyto(squares, np.where(scored, squares[0], 0), where=np.isnan(squares))
        self._seen += scored
        squares -= self._error
        squares *= scored / np.minimum(self._seen + 1, _MEMORY)
        self._error += squares
        self._past[1:] = self._past[:-1]
        self._past[0] = values
        away = (self._usual - self._latest)[scored]
        self._reversion = 0.995 * self._reversion + [away @ (values - self._latest)[scored], away @ away]
        self._latest = np.where(np.isnan(values), self._latest, values)
        self._usual = np.where(scored, 0.85 * self._usual + 0.15 * self._latest, self._latest)
        pull = min(max(self._reversion[0] / (self._reversion[1] + 1e-12), 0), 1)
        self.mean = self._latest + pull * (self._usual - self._latest)

        error = self._error[0].astype(float)
        if (cyclic := np.flatnonzero(self._error.min(axis=0) < _CLEARLY_BETTER * error)).size:
            # A cycle's multiples score as well as it does, and their mean has less noise.
            past, least = self._past[:, cyclic], self._error[:, cyclic].min(axis=0)
            alike = (self._error[:, cyclic] <= least / _CLEARLY_BETTER) & ~np.isnan(past)
            count = alike.sum(axis=0)
            self.mean[cyclic] = np.where(count, past.sum(axis=0, where=alike) / count.clip(1), self.mean[cyclic])
            error[cyclic] = least
        self.spread = np.sqrt(error)
