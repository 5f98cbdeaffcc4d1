"""Remembers where demand has been, and where it is heading."""

from collections import deque

import numpy as np

from es_xapp.policies.twin import Samples
from leanric.arrays import Bools

SAMPLINGS = 6
_AHEAD_S = 600.0
_LARGEST_SURGE = 10.0


class Demand:
    """The last few samplings. One report shows where UEs happen to stand; together they show what an area asks."""

    forecast: Samples

    def __init__(self) -> None:
        self._kept: deque[Samples] = deque(maxlen=SAMPLINGS)
        self._totals: deque[tuple[float, float, float]] = deque(maxlen=2 * SAMPLINGS)
        self.growth = 1.0
        """The network's demand ten minutes from now, over the mean of the samplings."""
        self.still = True
        """Whether no UE has been seen to move."""

    def __len__(self) -> int:
        return len(self._kept)

    def add(self, time_s: float, samples: Samples) -> None:
        if self._kept:
            last_mw = self._kept[-1].signal_mw
            self.still = self.still and np.array_equal(np.sort(last_mw), np.sort(samples.signal_mw))
            if last_mw.shape[1] != samples.cell.shape[1]:
                self._kept.clear()
        self._kept.append(samples)
        self._totals.append((time_s, float(samples.dl_kbps.sum()), float(samples.ul_kbps.sum())))
        times, *totals = np.array(self._totals).T
        level = np.mean([(total + 1e-9) / (total[-len(self) :].mean() + 1e-9) for total in totals], axis=0)
        times = times - times.mean()
        # The ridge keeps a few close samplings from passing their noise off as a trend.
        slope = times @ level / (times @ times + _AHEAD_S**2)
        self.growth = float(np.clip(level.mean() + slope * (times[-1] + _AHEAD_S), 0.9, 1.6))

        self._pool()

    def multiply(self, ues: Bools, factor: float) -> None:
        """Take it that these UEs have always asked this many times as much, and forget the trend."""
        scale = np.where(ues, min(factor, _LARGEST_SURGE), 1)
        for index, kept in enumerate(list(self._kept)):
            if len(kept.ues) == len(ues):
                self._kept[index] = kept._replace(dl_kbps=kept.dl_kbps * scale, ul_kbps=kept.ul_kbps * scale)
        self._totals.clear()
        if self._kept:
            self._pool()

    def _pool(self) -> None:
        pooled = Samples(*map(np.concatenate, zip(*self._kept, strict=True)))
        scale = self.growth / len(self)
        self.forecast = pooled._replace(
            dl_kbps=pooled.dl_kbps * scale, ul_kbps=pooled.ul_kbps * scale, ues=pooled.ues / len(self)
        )
