"""An xApp's side of the procedures: one policy object for each lease. No sockets, no clock."""

import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from leanric.e2 import codec, messages
from leanric.e2.messages import Message
from leanric.e2.rc import Cause, Controls
from leanric.errors import UserError
from leanric.service.metrics import Counts
from leanric.xapp.catalogue import XApp
from leanric.xapp.policy import Guidance, Policy
from leanric.xapp.starting import Starter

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
        takes_trials=True,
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
    state_key: str
    state: bytes
    """The latest that the RIC has."""
    last_step: int = 0


class PolicyHost:
    def __init__(self, xapp: XApp, send: Callable[[bytes], None], counts: Counts) -> None:
        self._starter, self._send, self._counts = Starter(xapp), send, counts
        self._tenancies: dict[int, _Tenancy] = {}
        self._parting: dict[str, tuple[str, bytes, bytes]] = {}
        """For each node, the key and the last two states of a lease that has ended."""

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
            self._end(message.lease_end.lease)
            log.info("lease ended", extra={"lease": message.lease_end.lease})
        elif kind == "reset":
            for lease in list(self._tenancies):
                self._end(lease)
        elif kind == "guidance":
            self._guide(message.guidance.lease, message.guidance.stay_on[:], message.guidance.sleep_last[:])
        elif kind == "trial":
            self._send(messages.encode("answer", id=message.trial.id, refusal=self._try(message.trial)))
        else:
            self._counts.fault("bad_messages", f"an xApp has no use for a {kind}")

    def save(self) -> None:
        """Send the RIC what each policy has learned since the last call."""
        for tenancy in self._tenancies.values():
            self._save(tenancy)

    def _take(self, lease: messages.Lease) -> None:
        name = lease.choice.policy
        try:
            policy = self._start(lease)
            frame = messages.encode(
                "subscription_request", lease=lease.id, measurements=policy.measurements, paced=True
            )
        except Exception as error:
            self._report_error(f"policy {name} cannot start on {lease.node.id}", error)
            return
        self._tenancies[lease.id] = _Tenancy(policy, lease.state_key, lease.state)
        self._send(frame)
        log.info("lease taken", extra={"lease": lease.id, "node": lease.node.id, "policy": name})

    def _start(self, lease: messages.Lease) -> Policy:
        node = codec.decode_node(lease.node)
        policy = self._starter.start(lease.choice, node)
        # A lease that follows another at once was granted before the RIC had the last one's parting state.
        key, known, parting = self._parting.pop(node.id, ("", b"", b""))
        if state := parting if (key, known) == (lease.state_key, lease.state) else lease.state:
            try:
                policy.restore(state)
            except Exception as error:
                self._report_error("the policy starts without what it had learned", error)
                return self._starter.start(lease.choice, node)
        return policy

    def _end(self, lease: int) -> None:
        if tenancy := self._tenancies.pop(lease, None):
            known = tenancy.state
            self._save(tenancy)
            if tenancy.state_key:
                self._parting[tenancy.policy.node.id] = tenancy.state_key, known, tenancy.state

    def _save(self, tenancy: _Tenancy) -> None:
        try:
            state = tenancy.policy.save() if tenancy.state_key else None
            if state and state != tenancy.state:
                if len(state) > messages.MAX_STATE_BYTES:
                    raise UserError(f"it takes {len(state)} bytes, and may take {messages.MAX_STATE_BYTES}")
                self._send(messages.encode("learned_state", key=tenancy.state_key, state=state))
                tenancy.state = state
        except Exception as error:
            self._report_error("what the policy has learned is not saved", error)

    def _guide(self, lease: int, *cells: list[int]) -> None:
        if tenancy := self._tenancies.get(lease):
            every = np.arange(len(tenancy.policy.node.cells))
            tenancy.policy.guidance = Guidance(*(np.isin(every, some) for some in cells))

    def _try(self, trial: messages.Trial) -> str:
        """Why the choice cannot run, if so. Some policies find that out only from a report, so it answers one."""
        for node in trial.nodes:
            try:
                policy = self._starter.start(trial.choice, codec.decode_node(node))
                if node.id in trial.samples:
                    policy.decide(codec.decode_report(trial.samples[node.id]))
            except Exception as error:
                why = self._starter.explain(error)
                return messages.printable(f"policy {trial.choice.policy} cannot start on {node.id}: {why}")
        return ""

    def _answer(self, indication: messages.Indication) -> None:
        lease, step, counts = indication.lease, indication.step, self._counts
        tenancy = self._tenancies.get(lease)
        if tenancy is None:
            return
        try:
            controls = tenancy.policy.answer(codec.decode_report(indication))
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
        if failures and failures[0].cause != Cause.SHADOW_MODE.value:
            detail = f"a control failed with {codec.decode_cause(failures[0].cause).label}: {failures[0].detail}"
            self._counts.fault("controls_failed", detail, amount=len(failures))

    def _report_error(self, what: str, error: Exception) -> None:
        detail = f"{what}: {self._starter.explain(error)}"
        self._counts.fault("policy_errors", detail, traceback=True)
        self._send(messages.error_indication(Cause.CONTROL_FAILED_TO_EXECUTE, detail))
