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
        self._latest = self.mean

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
        self.mean = self._latest = np.where(np.isnan(values), self._latest, values)

        error = self._error[0].astype(float)
        if (cyclic := np.flatnonzero(self._error.min(axis=0) < _CLEARLY_BETTER * error)).size:
            cycle = self._error[:, cyclic].argmin(axis=0)
            repeat = self._past[cycle, cyclic]
            self.mean = self.mean.copy()
            self.mean[cyclic] = np.where(np.isnan(repeat), self.mean[cyclic], repeat)
            error[cyclic] = self._error[cycle, cyclic]
        self.spread = np.sqrt(error)
