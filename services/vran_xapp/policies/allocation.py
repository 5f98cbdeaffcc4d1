"""Chooses one option for each cell, so that all fit in the pool."""

from typing import NamedTuple, Self

import numpy as np

from leanric.arrays import Floats, Ints


class Options(NamedTuple):
    """[cells, options]. A plan is a single option for each cell."""

    cap: Floats
    share: Floats
    """NaN for a cell that takes what it needs from the pool."""
    service: Floats
    used: Floats

    def joined(self, other: Self) -> Self:
        return type(self)(*map(np.hstack, zip(self, other, strict=True)))

    def pick(self, columns: Ints) -> Self:
        rows = np.arange(len(columns))[:, None]
        return type(self)(*(table[rows, columns] for table in self))

    def pooled(self) -> Self:
        return self._replace(share=np.full(self.share.shape, np.nan))

    @property
    def cores(self) -> Floats:
        """What an option takes from the pool: its share, or without one, its mean use."""
        return np.where(np.isnan(self.share), self.used, self.share)

    def best(self, price: float) -> Self:
        return self.pick((self.service - price * self.cores).argmax(axis=1)[:, None])

    def fit(self, price: float, room: float, pool: float) -> Self:
        """The best plan within `room`, found by raising a core's price. If all have shares, they fill the `pool`."""
        cores, rows = self.cores, np.arange(len(self.cap))
        low, high = price + 1e-3, 1e5

        def choose(price: float) -> Ints:
            return np.asarray((self.service - price * cores).argmax(axis=1))

        for _ in range(14):
            middle = (low * high) ** 0.5
            low, high = (low, middle) if cores[rows, choose(middle)].sum() <= room else (middle, high)
        # Cells that are alike change their minds at one price, so as many as fit keep the dearer choice.
        lean, rich = choose(high), choose(low)
        fits = np.cumsum(cores[rows, rich] - cores[rows, lean]) <= room - cores[rows, lean].sum()
        plan = self.pick(np.where(fits, rich, lean)[:, None])
        scale = pool / max(plan.cores.sum(), 1e-9)
        return plan._replace(share=plan.share * (min(scale, 1) if np.isnan(plan.share).any() else scale))
