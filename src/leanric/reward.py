"""vrAIn's reward, r = Σ (J − M ε − λ c), from Ayala-Romero et al. (doi:10.1145/3300061.3345431)."""

import numpy as np
from numpy.typing import ArrayLike

from leanric.arrays import Floats

ERROR_WEIGHT = 2.0
"""The paper's M."""
CPU_WEIGHT = 0.25
"""The paper's λ."""


def reward(
    met: ArrayLike,
    errors: ArrayLike,
    share: ArrayLike,
    error_weight: float = ERROR_WEIGHT,
    cpu_weight: float = CPU_WEIGHT,
) -> Floats:
    """Each cell's term, from its J (time under its buffer target), ε (undecoded subframes) and c, all as fractions."""
    return np.asarray(np.asarray(met) - error_weight * np.asarray(errors) - cpu_weight * np.asarray(share))


def normalised(total: float, cells: int) -> float:
    """The paper's scale for a sum over cells: 0 is all targets missed, all errors and all CPU, and 1 none of these."""
    worst = -ERROR_WEIGHT * cells - CPU_WEIGHT
    return (total - worst) / (cells - worst)
