"""Leases: every started xApp holds one on every node."""

import json

from leanric.e2 import codec, messages
from near_rt_ric import subscription
from near_rt_ric.desire import Desire
from near_rt_ric.registry import Lease, Node, Registry, XApp


def grant(registry: Registry, node: Node, xapp: XApp) -> None:
    choice = xapp.choice
    if node.connection is None or xapp.connection is None or not xapp.desire.started or choice is None:
        return
    lease = Lease(next(registry.lease_ids), node, xapp)
    registry.leases[lease.id] = node.leases[xapp.name] = xapp.leases[node.name] = lease
    wanted = {"policy": choice.policy, "settings_json": json.dumps(choice.settings)}
    registry.send(xapp, messages.encode("lease", id=lease.id, node=codec.encode_node(node.info), choice=wanted))


def end(registry: Registry, lease: Lease) -> None:
    subscription.cancel(registry, lease)
    del registry.leases[lease.id], lease.node.leases[lease.xapp.name], lease.xapp.leases[lease.node.name]
    registry.send(lease.xapp, messages.encode("lease_end", lease=lease.id))


def follow(registry: Registry, xapp: XApp, desire: Desire) -> None:
    """Start, stop or reconfigure an xApp. A new policy starts from the safe state."""
    before = xapp.desire.started, xapp.choice
    xapp.desire = desire
    if before == (desire.started, xapp.choice):
        return
    for lease in list(xapp.leases.values()):
        end(registry, lease)
    for node in registry.nodes.values():
        grant(registry, node, xapp)
