"""An xApp's side of the procedures: one policy object for each lease. No sockets, no clock."""

import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from leanric.e2 import codec, messages
from leanric.e2.messages import Message
from leanric.e2.rc import Cause, Controls
from leanric.errors import UserError
from leanric.service.metrics import Counts
from leanric.xapp.catalogue import XApp
from leanric.xapp.policy import Policy

log = logging.getLogger(__name__)

COUNTS = {
    "reports": "Reports answered",
    "reports_missed": "Reports that a newer one replaced while the policy was busy",
    "controls": "Controls sent",
    "controls_failed": "Controls that the RIC or the node refused",
    "policy_errors": "Times that a policy raised",
    "unknown_measurements": "Measurements subscribed to that a node does not have",
}


def setup_request(xapp: XApp, policy: str, settings: Mapping[str, Any]) -> bytes:
    """Checks the policy and its settings, and registers them as the xApp's own choice."""
    check_deployable(xapp, policy, settings)
    return messages.encode(
        "xapp_setup_request",
        version=messages.VERSION,
        name=xapp.name,
        priority=xapp.priority,
        choice={"policy": policy, "settings_json": json.dumps(settings, default=str)},
        policy_schemas={
            name: json.dumps(xapp.policy_class(name).Settings.model_json_schema()) for name in xapp.policies
        },
    )


def check_deployable(xapp: XApp, policy: str, settings: Mapping[str, Any]) -> None:
    if policy in xapp.references:
        raise UserError(f"policy {policy} looks inside the simulator, so it cannot run over the bus")
    xapp.settings(policy, settings)


@dataclass(slots=True)
class _Tenancy:
    policy: Policy
    last_step: int = 0


class PolicyHost:
    def __init__(self, xapp: XApp, send: Callable[[bytes], None], counts: Counts) -> None:
        self._xapp, self._send, self._counts = xapp, send, counts
        self._tenancies: dict[int, _Tenancy] = {}

    def receive(self, kind: str, message: Message) -> None:
        if kind == "indication":
            self._answer(message.indication)
        elif kind == "control_outcome":
            self._note_outcome(message.control_outcome)
        elif kind == "lease":
            self._take(message.lease)
        elif kind == "subscription_response":
            if unknown := message.subscription_response.not_admitted:
                detail = f"the node does not measure {', '.join(unknown)}"
                self._counts.fault("unknown_measurements", detail, amount=len(unknown))
        elif kind == "lease_end":
            self._tenancies.pop(message.lease_end.lease, None)
            log.info("lease ended", extra={"lease": message.lease_end.lease})
        elif kind == "reset":
            self._tenancies.clear()
        else:
            self._counts.fault("bad_messages", f"an xApp has no use for a {kind}")

    def _take(self, lease: messages.Lease) -> None:
        name = lease.choice.policy
        try:
            settings = json.loads(lease.choice.settings_json or "{}")
            policy = self._xapp.create(name, codec.decode_node(lease.node), settings)
            frame = messages.encode(
                "subscription_request", lease=lease.id, measurements=policy.measurements, paced=True
            )
        except Exception as error:
            self._report_error(f"policy {name} cannot start on {lease.node.id}", error)
            return
        self._tenancies[lease.id] = _Tenancy(policy)
        self._send(frame)
        log.info("lease taken", extra={"lease": lease.id, "node": lease.node.id, "policy": name})

    def _answer(self, indication: messages.Indication) -> None:
        lease, step, counts = indication.lease, indication.step, self._counts
        tenancy = self._tenancies.get(lease)
        if tenancy is None:
            return
        try:
            controls = tenancy.policy.decide(codec.decode_report(indication))
            frame = codec.encode_controls(lease, step, step, controls)
        except Exception as error:
            self._report_error(f"the policy failed on report {step}", error)
            controls = Controls()
            frame = codec.encode_controls(lease, step, step, controls)
        self._send(frame)
        counts["reports"] += 1
        counts["controls"] += len(controls.actions)
        if 0 < tenancy.last_step < step:
            counts["reports_missed"] += step - tenancy.last_step - 1
        tenancy.last_step = step

    def _note_outcome(self, outcome: messages.ControlOutcome) -> None:
        failures = [outcome.refusal] if outcome.HasField("refusal") else outcome.failures
        if failures:
            detail = f"a control failed with {codec.decode_cause(failures[0].cause).label}: {failures[0].detail}"
            self._counts.fault("controls_failed", detail, amount=len(failures))

    def _report_error(self, what: str, error: Exception) -> None:
        detail = f"{what}: {type(error).__name__}: {error}"
        self._counts.fault("policy_errors", detail, traceback=True)
        self._send(messages.error_indication(Cause.CONTROL_FAILED_TO_EXECUTE, detail))
