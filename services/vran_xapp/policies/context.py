"""What vrAIn's networks take in. Serving and training both build it here."""

import numpy as np

from leanric.arrays import Array
from leanric.xapp import Report, kpm

SAMPLES = 200
"""The paper's T."""
SEQUENCES = kpm.SERIES_MEASUREMENTS

# The ranges over which a model is trained.
TARGET_BYTES = (5_000.0, 50_000.0)
ERROR_WEIGHTS = (0.25, 8.0)
CPU_WEIGHTS = (0.05, 1.5)

# For arrivals, SNR and its variance: where 0 and 1 lie, and what stands in for a sample that was not measured.
_ZERO, _ONE, _UNKNOWN = np.array([[0, -10, 0], [2e6, 35, 100], [1e6, 15, 0]], dtype=np.float32)[:, :, None]


def context_of(report: Report) -> Array:
    """[cells, sequences, samples], from 0 to 1. A period of another length is resampled."""
    series = np.stack([report[name] for name in SEQUENCES], axis=1)
    if series.shape[2] != SAMPLES:
        series = series[:, :, np.arange(SAMPLES) * series.shape[2] // SAMPLES]
    scaled = (np.where(np.isnan(series), _UNKNOWN, series) - _ZERO) / (_ONE - _ZERO)
    return np.asarray(scaled.clip(0, 1), dtype=np.float32)
