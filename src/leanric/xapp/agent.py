"""Serves an agent that was trained in one of the Gymnasium environments."""

from pathlib import Path
from typing import ClassVar

from leanric.e2.kpm import Report
from leanric.e2.node_info import NodeInfo
from leanric.e2.rc import Controls
from leanric.errors import UserError
from leanric.xapp.model import Model
from leanric.xapp.policy import Policy, PolicySettings
from leanric.xapp.spaces import SleepSpaces, Spaces, VranSpaces


class Agent(Policy):
    spaces_class: ClassVar[type[Spaces]]

    class Settings(PolicySettings):
        model: Path | None = None
        """The file that `leanric.gym.export` wrote."""

    def __init__(self, node: NodeInfo, settings: PolicySettings | None = None) -> None:
        super().__init__(node, settings)
        if self.settings.model is None:
            raise UserError("the policy gym needs the setting model: a file that leanric.gym.export wrote")
        self._spaces = spaces = self.spaces_class(node)
        self._model = Model(
            self.settings.model,
            spaces.kind,
            {"observation": (1, *spaces.observation_shape)},
            {"action": (1, spaces.action_size)},
        )

    def decide(self, report: Report) -> Controls:
        [action] = self._model(observation=self._spaces.observe(report)[None])
        return self._spaces.act(report, action)


class SleepAgent(Agent):
    spaces_class, measurements = SleepSpaces, SleepSpaces.measurements


class VranAgent(Agent):
    spaces_class, measurements = VranSpaces, VranSpaces.measurements
