"""What REST shows of the registry. A node's columns are decoded here, when someone asks, and never on the bus loop."""

from dataclasses import fields
from datetime import datetime
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from leanric.arrays import Array
from leanric.e2 import kpm
from leanric.e2.codec import Columns
from leanric.e2.messages import BadMessage, NodeStatus
from leanric.summary import Totals, merge, summarise
from near_rt_ric.registry import Node, XApp


class View(BaseModel):
    """As JSON, NaN and the infinities are null."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class XAppView(View):
    name: str
    state: Literal["running", "stopped", "offline"]
    started: bool
    """What the operator wants, even while it is offline."""
    policy: str | None
    policies: list[str]
    priority: int
    nodes: list[str]
    """Those that it has subscribed to."""
    replicas: list[list[str]]
    """The same for each replica, oldest first."""
    reports: int
    """This and the other counts add up its replicas' present sessions."""
    reports_missed: int
    controls_applied: int
    controls_failed: int
    errors: int
    last_error: str | None


class NodeView(View):
    id: str
    state: Literal["running", "finished", "offline"]
    scenario: str
    notes: list[str]
    cells: int
    cells_off: float | None
    period_s: float
    pool_cores: float
    step: int
    time_s: float
    power_w: float | None
    """Of radios and servers, over the latest steps."""
    baseline_power_w: float | None
    cpu_cores: float | None
    """Reserved, over the latest steps."""
    baseline_cpu_cores: float | None
    last_error: str | None


class CellView(View):
    """A measurement is null if it was not made."""

    id: int
    name: str
    nci: int
    site: int
    x_m: float | None
    y_m: float | None
    frequency_ghz: float | None
    on: bool | None
    cpu_share: float | None
    """In cores; null with no quota."""
    max_mcs: int | None
    """Null with no cap."""
    prb_dl_pct: float | None
    prb_ul_pct: float | None
    ues: float | None
    power_w: float | None
    cpu_used: float | None


class ControlView(View):
    id: int
    at: datetime
    node: str
    xapp: str
    step: int
    time_s: float | None
    action: str
    cell: int
    value: float | None
    reason: str
    outcome: Literal["applied", "failed"]
    cause: str | None
    detail: str | None


class ControlPage(View):
    controls: list[ControlView]
    next: int | None
    """Pass it as `before` for the next page."""


_CELL_MEASUREMENTS = {
    "cpu_share": kpm.CPU_SHARE,
    "prb_dl_pct": kpm.PRB_DL,
    "prb_ul_pct": kpm.PRB_UL,
    "ues": kpm.CONNECTED,
    "power_w": kpm.POWER,
    "cpu_used": kpm.CPU_USED,
}


def xapp_view(xapp: XApp) -> XAppView:
    choice, replicas = xapp.choice, xapp.replicas.copy()
    held = [[name for name, lease in replica.leases.copy().items() if lease.subscribed] for replica in replicas]
    sessions = replicas or [xapp]
    return XAppView(
        name=xapp.name,
        state="offline" if xapp.connection is None else "running" if xapp.desire.started else "stopped",
        started=xapp.desire.started,
        policy=choice.policy if choice else None,
        policies=sorted(xapp.schemas),
        priority=xapp.priority,
        nodes=sorted(name for names in held for name in names),
        replicas=held,
        reports=sum(session.reports for session in sessions),
        reports_missed=sum(session.reports_missed for session in sessions),
        controls_applied=sum(session.controls_applied for session in sessions),
        controls_failed=sum(session.controls_failed for session in sessions),
        errors=sum(session.errors for session in sessions),
        last_error=next((session.last_error for session in sessions if session.last_error), None),
    )


def node_view(node: Node) -> NodeView:
    latest, earlier = node.status or (NodeStatus(), NodeStatus())
    power_w, cpu_cores = _rates(_totals(latest.totals), _totals(earlier.totals))
    baseline_power_w, baseline_cpu_cores = _rates(_totals(latest.baseline_totals), _totals(earlier.baseline_totals))
    return NodeView(
        id=node.name,
        state="offline" if node.connection is None else "finished" if latest.finished else "running",
        scenario=node.info.scenario,
        notes=list(node.notes),
        cells=len(node.info.cells),
        cells_off=latest.totals.get("cells_off"),
        period_s=node.info.period_s,
        pool_cores=node.info.pool_cores,
        step=latest.step,
        time_s=latest.time_s,
        power_w=power_w,
        baseline_power_w=baseline_power_w,
        cpu_cores=cpu_cores,
        baseline_cpu_cores=baseline_cpu_cores,
        last_error=node.last_error,
    )


def cell_views(node: Node) -> list[dict[str, Any]]:
    cells = node.info.cells
    report = node.status[0].report if node.status else b""
    table = {
        "id": range(len(cells)),
        "name": cells.name,
        **{key: getattr(cells, key).tolist() for key in ("nci", "site", "x_m", "y_m", "frequency_ghz")},
        "on": [None if asleep is None else not asleep for asleep in _column(report, kpm.ASLEEP, len(cells))],
        "max_mcs": [mcs and round(mcs) for mcs in _column(report, kpm.MAX_MCS, len(cells))],
        **{key: _column(report, name, len(cells)) for key, name in _CELL_MEASUREMENTS.items()},
    }
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def summary_view(nodes: list[Node]) -> dict[str, Any]:
    """Of every node that has reported. One that is offline counts with its last figures."""
    statuses = [node.status[0] for node in nodes if node.status]
    has_baseline = statuses and all(status.baseline_totals for status in statuses)
    baseline = merge([_totals(status.baseline_totals) for status in statuses]) if has_baseline else None
    return summarise(merge([_totals(status.totals) for status in statuses]), baseline)


def _column(report: bytes, name: str, cells: int) -> list[float | None]:
    try:
        values: Array = Columns(report)[name].reshape(cells).astype(np.float64)
    except (BadMessage, KeyError, ValueError):
        return [None] * cells
    finite = np.isfinite(values)
    # Rounded, or a float32's 0.35 would read as 0.3499999940395355.
    shown = np.where(finite, values, 0).round(4).astype(object)
    shown[~finite] = None
    return list(shown)


def _totals(sums: Any) -> Totals:
    values = np.array([sums.get(field.name, 0.0) for field in fields(Totals)])
    return Totals(*np.where(np.isfinite(values), values, 0.0).tolist())


def _rates(latest: Totals, earlier: Totals) -> tuple[float, float] | tuple[None, None]:
    """Mean watts and reserved cores between two sets of sums."""
    span_s = latest.simulated_s - earlier.simulated_s
    if span_s <= 0:
        return None, None
    energy_j = latest.radio_j + latest.server_j - earlier.radio_j - earlier.server_j
    return energy_j / span_s, (latest.cpu_reserved_core_s - earlier.cpu_reserved_core_s) / span_s
