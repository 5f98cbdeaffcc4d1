"""What radios and servers draw."""

from typing import NamedTuple


class RadioPower(NamedTuple):
    """Awake, a radio draws idle_w + load_w × its downlink load."""

    idle_w: float
    load_w: float
    sleep_w: float
    transition_j: float = 0.0
    """To enter sleep and leave it again."""


def _earth(max_w: float, idle_w: float, slope: float, sleep_w: float) -> RadioPower:
    """One transceiver in the EARTH model (Auer et al. 2011)."""
    return RadioPower(idle_w, slope * max_w, sleep_w)


_MACRO = _earth(20, 130, 4.7, 75)


def _tr38864(micro_sleep: float, active: float, transition_unit_ms: float) -> RadioPower:
    """TR 38.864 gives multiples of deep sleep. Here full load draws as much as EARTH's macro transceiver."""
    unit_w = (_MACRO.idle_w + _MACRO.load_w) / active
    return RadioPower(micro_sleep * unit_w, (active - micro_sleep) * unit_w, unit_w, transition_unit_ms * unit_w / 1000)


RADIO_POWER = {
    "earth": _MACRO,
    "earth-rrh": _earth(20, 84, 2.8, 56),
    "earth-micro": _earth(6.3, 56, 2.6, 39),
    "earth-pico": _earth(0.13, 6.8, 4.0, 4.3),
    "tr38864-1": _tr38864(55, 280, 1000),
    "tr38864-2": _tr38864(5.5, 32, 17_000),
}


def server_power_w(pool_cores: float, used_cores: float) -> float:
    """A four-core i7-8559U drew 10.5 W under one idle cell, and 6.5 W more for each further core's worth of work."""
    return 2.13 * pool_cores + 6.5 * used_cores
