"""The interface that every policy has."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from leanric.e2 import kpm
from leanric.e2.node_info import NodeInfo
from leanric.e2.rc import Controls


class PolicySettings(BaseModel):
    """A policy's settings. Subclass it as the policy's `Settings`, and give every field a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


class Policy(ABC):
    """Controls one node, knowing only what E2 told it. The same object runs in a batch study and in a container."""

    Settings: ClassVar[type[PolicySettings]] = PolicySettings
    measurements: ClassVar[tuple[str, ...]] = kpm.CELL_MEASUREMENTS
    """What to subscribe to."""

    def __init__(self, node: NodeInfo, settings: Any = None) -> None:
        self.node = node
        self.settings: Any = self.Settings() if settings is None else settings

    @abstractmethod
    def decide(self, report: kpm.Report) -> Controls:
        """Answer one report. The next report shows what the node applied."""


class Passive(Policy):
    """Controls nothing."""

    measurements = (kpm.ASLEEP,)

    def decide(self, report: kpm.Report) -> Controls:
        return Controls()
