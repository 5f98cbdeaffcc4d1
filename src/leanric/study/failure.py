"""When a run has no result."""

from leanric.errors import UserError


class PolicyFailed(UserError):
    """A policy raised on most reports, so the run's figures say nothing about it."""


def check_errors(policy: str, errors: int, reports: int, example: str) -> None:
    if 2 * errors > reports:
        raise PolicyFailed(f"{policy} raised on {errors} of {reports} reports, so there is no result: {example}")
