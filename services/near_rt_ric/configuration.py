"""Checks a change of an xApp's policy or settings against what the xApp registered."""

import json
from typing import Any

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict

from near_rt_ric.desire import Choice, Desire
from near_rt_ric.registry import XApp


class ConfigChange(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    policy: str | None = None
    """Another policy starts from its own default settings."""
    settings: dict[str, Any] = {}
    """Merged into the present ones. Null returns a setting to its default."""


def changed(xapp: XApp, desire: Desire, change: ConfigChange) -> Desire:
    present = desire.choice_for(xapp.own_choice)
    if xapp.own_choice is None or present is None:
        raise HTTPException(409, f"{xapp.name} has not registered its policies since the RIC started")
    policy = present.policy if change.policy is None else change.policy
    if policy not in xapp.schemas:
        raise HTTPException(422, f"{xapp.name} has no policy {policy!r}; it has {', '.join(sorted(xapp.schemas))}")
    merged = {**(present.settings if policy == present.policy else {}), **change.settings}
    settings = {key: value for key, value in merged.items() if value is not None}
    _check(settings, xapp.schemas[policy])
    return Desire(started=desire.started, choice=Choice(policy=policy, settings=settings), instead_of=xapp.own_choice)


def _check(settings: dict[str, Any], schema: dict[str, Any]) -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import SchemaError, best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        json.dumps(settings, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        raise HTTPException(422, "settings must be valid JSON, with no NaN or infinity") from None
    try:
        Draft202012Validator.check_schema(schema)
        # With a registry of its own, jsonschema fetches no $ref from the network.
        error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(settings))
    except (SchemaError, Unresolvable, RecursionError):
        raise HTTPException(409, "the xApp registered a schema that cannot be used") from None
    if error:
        raise HTTPException(422, f"{'.'.join(['settings', *map(str, error.absolute_path)])}: {error.message}")
