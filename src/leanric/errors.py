"""The error that users see."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """A mistake that the user can put right. Its message is one line that names the cause."""


def describe_invalid(error: ValidationError, prefix: str = "") -> str:
    """One line that names each key that pydantic refused, and why."""
    problems = []
    for problem in error.errors():
        key = prefix + ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            problems.append(f"unknown key {key}")
        elif problem["type"] == "missing" or isinstance(problem["input"], dict):
            problems.append(f"{key}: {message}" if key else message)
        else:
            problems.append(f"{key}={problem['input']!r:.60}: {message}")
    return "; ".join(problems)
