"""Brings a network of UEs that stand still to the plan that search finds for it."""

import numpy as np

from es_xapp.planning import search
from es_xapp.policies.switchboard import Switchboard
from leanric.arrays import Bools, Floats
from leanric.study.snapshot import Plan, Snapshot
from leanric.xapp import Controls, NodeInfo, Report, kpm


def seats_bind(node: NodeInfo, report: Report, load: Floats) -> bool:
    """Whether cells run out of seats long before they run out of PRBs."""
    return bool(4 * load.sum(axis=1).max() < len(report[kpm.UE_CELL]) / node.max_ues_per_cell)


def snapshot_of(node: NodeInfo, report: Report) -> Snapshot:
    rsrp_dbm = np.full((len(report[kpm.UE_CELL]), len(node.cells)), np.nan)
    np.put_along_axis(rsrp_dbm, report[kpm.UE_NEIGHBOURS], report[kpm.UE_RSRP], axis=1)
    return Snapshot(rsrp_dbm, node.min_rsrp_dbm, node.max_ues_per_cell)


def seat(node: NodeInfo, report: Report, board: Switchboard, allowed: Bools, controls: Controls) -> None:
    """Only the `allowed` cells are switched."""
    snapshot = snapshot_of(node, report)
    snapshot.rss_dbm[:, ~board.on & ~allowed] = np.nan
    plan = search.plan(snapshot)
    on = plan.on | (board.on & ~allowed)
    if np.count_nonzero(on) < np.count_nonzero(board.on):
        follow(plan._replace(on=on), report, board, f"{np.count_nonzero(on)} cells can seat every UE", controls)


def follow(plan: Plan, report: Report, board: Switchboard, reason: str, controls: Controls) -> None:
    moved = np.flatnonzero((plan.serving != report[kpm.UE_CELL]) & (plan.serving >= 0))
    controls.hand_over(moved, plan.serving[moved], reason)
    for cell in np.flatnonzero(plan.on != board.on).tolist():
        board.switch(cell, reason, controls)
