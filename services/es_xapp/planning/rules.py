"""The rule-based policies, on a snapshot."""

import numpy as np

from es_xapp.planning.matching import Matching
from leanric.study.snapshot import Plan, Snapshot


def none(snapshot: Snapshot) -> Plan:
    plan = idle(snapshot)
    return plan._replace(on=np.ones_like(plan.on))


def idle(snapshot: Snapshot) -> Plan:
    """Each UE takes its strongest cell with room, and the cells left empty sleep."""
    matching = Matching(snapshot)
    return matching.plan(matching.on)


def heuristic(snapshot: Snapshot) -> Plan:
    """From the emptiest cell to the fullest, sleep each whose UEs can all move."""
    matching = Matching(snapshot)
    for cell in sorted(range(len(matching.on)), key=lambda cell: len(matching.members[cell])):
        matching.try_sleep(cell)
    return matching.plan(matching.on)
