"""The figures of a run, from sums that add up over steps and over nodes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

EQUAL_SERVICE_POINTS = {"served_pct": 0.5, "outage_pct": -0.1, "qos_met_pct": 1.0}
"""How far below the baseline's each figure may fall for a saving to count. Outage may rise instead."""
HEALTHY_SERVED_PCT = 99
"""A baseline that serves less is no fair reference."""


@dataclass(slots=True)
class Totals:
    """What one network has done so far. Every field is a float, so the whole travels as a map of names to doubles."""

    cells: float = 0.0
    cells_off: float = 0.0
    simulated_s: float = 0.0
    cell_s: float = 0.0
    cell_off_s: float = 0.0
    ue_s: float = 0.0
    ue_outage_s: float = 0.0
    ue_qos_met_s: float = 0.0
    dl_offered_bits: float = 0.0
    dl_delivered_bits: float = 0.0
    ul_offered_bits: float = 0.0
    ul_delivered_bits: float = 0.0
    ul_dropped_bits: float = 0.0
    ul_airtime_s: float = 0.0
    ul_undecoded_s: float = 0.0
    buffer_byte_s: float = 0.0
    cpu_reserved_core_s: float = 0.0
    cpu_used_core_s: float = 0.0
    radio_j: float = 0.0
    server_j: float = 0.0
    reward_cell_s: float = 0.0
    switches: float = 0.0
    handovers: float = 0.0


def merge(nodes: Sequence[Totals]) -> Totals:
    """Several nodes as one network."""
    merged = Totals(*(sum(getattr(node, field.name) for node in nodes) for field in fields(Totals)))
    merged.simulated_s = max((node.simulated_s for node in nodes), default=0.0)
    return merged


def since(now: Totals, before: Totals) -> Totals:
    """What one network did between two moments."""
    span = Totals(*(getattr(now, name) - getattr(before, name) for name in Totals.__slots__))
    span.cells, span.cells_off = now.cells, now.cells_off
    return span


def summarise(totals: Totals, baseline: Totals | None) -> dict[str, Any]:
    """The summary that `run --json` prints and REST serves. Without a baseline, savings are None."""
    own = _figures(totals, baseline)
    if baseline is None:
        return {**own, "equal_service": None, "baseline": None}
    reference = _figures(baseline, baseline)
    equal = all((reference[key] - own[key]) / points <= 1 for key, points in EQUAL_SERVICE_POINTS.items())
    return {**own, "equal_service": equal, "baseline": {**reference, "equal_service": True}}


def _figures(t: Totals, baseline: Totals | None) -> dict[str, Any]:
    energy_j = t.radio_j + t.server_j
    served = min(_ratio(t.dl_delivered_bits, t.dl_offered_bits, 1), _ratio(t.ul_delivered_bits, t.ul_offered_bits, 1))
    return {
        "cells": int(t.cells),
        "simulated_s": t.simulated_s,
        "energy_kwh": energy_j / 3.6e6,
        "energy_saved_pct": baseline and _saved_pct(energy_j, baseline.radio_j + baseline.server_j),
        "cpu_core_hours": t.cpu_reserved_core_s / 3600,
        "cpu_saved_pct": baseline and _saved_pct(t.cpu_reserved_core_s, baseline.cpu_reserved_core_s),
        "cpu_used_core_hours": t.cpu_used_core_s / 3600,
        "served_pct": 100 * served,
        "outage_pct": 100 * _ratio(t.ue_outage_s, t.ue_s),
        "qos_met_pct": 100 * _ratio(t.ue_qos_met_s, t.ue_s, 1),
        "vran_reward": _ratio(t.reward_cell_s, t.cell_s),
        "bits_per_joule": _ratio(t.dl_delivered_bits + t.ul_delivered_bits, energy_j),
        "buffer_bytes_mean": _ratio(t.buffer_byte_s, t.cell_s - t.cell_off_s),
        "decode_error_pct": 100 * _ratio(t.ul_undecoded_s, t.ul_airtime_s),
        "cells_off_mean": t.cells * _ratio(t.cell_off_s, t.cell_s),
        "cells_off_final": int(t.cells_off),
        "switches": int(t.switches),
        "handovers": int(t.handovers),
    }


def _saved_pct(own: float, baseline: float) -> float:
    return 100 * (1 - _ratio(own, baseline, 1))


def _ratio(part: float, whole: float, if_empty: float = 0.0) -> float:
    return part / whole if whole else if_empty
