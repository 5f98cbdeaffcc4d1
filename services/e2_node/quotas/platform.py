"""What the node needs of whatever runs its workers."""

from typing import Protocol

from leanric.e2.rc import Cause

LABEL = "leanric/worker-of"
"""A node touches only the workers on which this names its group."""
MAX_WORKERS = 64
"""Of a node. Each has a thread, and so may need a connection to the platform."""


class QuotaError(Exception):
    def __init__(self, detail: str, cause: Cause = Cause.CONTROL_FAILED_TO_EXECUTE) -> None:
        super().__init__(detail)
        self.cause = cause


class Platform(Protocol):
    """Each method may be called from several threads, and raises nothing but `QuotaError`."""

    step_millicores: int
    """Limits are multiples of this."""

    def address(self, cell: int) -> tuple[str, int]:
        """Of the cell's worker, which must be running."""

    def request_limit(self, cell: int, millicores: int | None) -> None:
        """The worker's cgroup may follow later, or never."""

    def obstacle(self, cell: int) -> str:
        """Why the last request has not taken effect, if the platform says."""
