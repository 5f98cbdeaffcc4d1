"""Remembers where demand has been, and where it is heading."""

from collections import deque

import numpy as np

from es_xapp.policies.twin import Samples

_AHEAD_S = 600.0


class Demand:
    """The last few samplings. One report shows where UEs happen to stand; together they show what an area asks."""

    def __init__(self, size: int) -> None:
        self._kept: deque[Samples] = deque(maxlen=size)
        self._totals: deque[tuple[float, float, float]] = deque(maxlen=2 * size)
        self.growth = 1.0
        """The network's demand ten minutes from now, over the mean of the samplings."""

    def __len__(self) -> int:
        return len(self._kept)

    def add(self, time_s: float, samples: Samples) -> None:
        if self._kept and self._kept[0].cell.shape[1] != samples.cell.shape[1]:
            self._kept.clear()
        self._kept.append(samples)
        self._totals.append((time_s, float(samples.dl_kbps.sum()), float(samples.ul_kbps.sum())))
        times, *totals = np.array(self._totals).T
        level = sum(total / max(total[-len(self) :].mean(), 1e-9) for total in totals) / 2
        times = times - times.mean()
        # The ridge keeps a few close samplings from passing their noise off as a trend.
        slope = times @ level / (times @ times + _AHEAD_S**2)
        self.growth = float(np.clip(np.mean(level) + slope * (times[-1] + _AHEAD_S), 0.9, 1.6))

    def forecast(self) -> Samples:
        pooled = Samples(*map(np.concatenate, zip(*self._kept, strict=True)))
        scale = np.float32(self.growth / len(self))
        return pooled._replace(
            dl_kbps=pooled.dl_kbps * scale, ul_kbps=pooled.ul_kbps * scale, ues=pooled.ues / len(self)
        )
