"""Yardsticks that may look inside the simulator."""

from leanric.ran.node import Node
from leanric.xapp.policy import Policy


class Reference(Policy):
    """A policy for batch runs only. The run sets `simulator` before the first report, and the policy only reads it."""

    simulator: Node

    def remarks(self) -> list[str]:
        """What a reader must know to judge the result, such as a bound. The run prints it at its end."""
        return []
