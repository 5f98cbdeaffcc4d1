"""Path loss and shadowing."""

import numpy as np
from numpy.typing import ArrayLike

from leanric.arrays import Floats

LIGHT_MPS = 3e8  # as TR 38.901 rounds it
UE_HEIGHT_M = 1.5
SHADOW_PIXELS = 256
SHADOW_PIXEL_M = 10.0
SHADOW_CORRELATION_M = 50.0


def path_loss_db(model: str, distance_m: ArrayLike, frequency_ghz: ArrayLike, height_m: ArrayLike) -> Floats:
    """Loss over a ground distance to a UE at 1.5 m, by TR 38.901 table 7.4.1-1 or in free space. Arguments broadcast.

    `model` is `uma-los`, `uma-nlos`, `umi-los`, `umi-nlos` or `free-space`.
    """
    d2d, f, height = np.asarray(distance_m), np.asarray(frequency_ghz), np.asarray(height_m)
    rise = height - UE_HEIGHT_M
    log_d, log_f = np.log10(np.maximum(np.hypot(d2d, rise), 1)), np.log10(f)
    if model == "free-space":
        return np.asarray(20 * (log_d + log_f + np.log10(4e9 * np.pi / LIGHT_MPS)))

    breakpoint_m = 4 * (height - 1) * (UE_HEIGHT_M - 1) * f * 1e9 / LIGHT_MPS
    log_break = np.log10(breakpoint_m**2 + rise**2)
    if model.startswith("uma"):
        los = 28 + 20 * log_f + np.where(d2d <= breakpoint_m, 22 * log_d, 40 * log_d - 9 * log_break)
        nlos = 13.54 + 39.08 * log_d + 20 * log_f
    else:
        los = 32.4 + 20 * log_f + np.where(d2d <= breakpoint_m, 21 * log_d, 40 * log_d - 9.5 * log_break)
        nlos = 22.4 + 35.3 * log_d + 21.3 * log_f
    return np.asarray(np.maximum(los, nlos) if model.endswith("nlos") else los)


def shadow_map_db(rng: np.random.Generator, sigma_db: float) -> Floats:
    """[pixels, pixels]: a Gaussian field that tiles the plane, with correlation exp(−distance / 50 m)."""
    offset_m = np.fft.fftfreq(SHADOW_PIXELS) * SHADOW_PIXELS * SHADOW_PIXEL_M
    correlation = np.exp(-np.hypot.outer(offset_m, offset_m) / SHADOW_CORRELATION_M)
    spectrum = np.sqrt(np.abs(np.fft.rfft2(correlation)))
    field = np.fft.irfft2(spectrum * np.fft.rfft2(rng.standard_normal(correlation.shape)))
    return np.asarray(sigma_db * (field - field.mean()) / field.std(), dtype=np.float32)
