"""Gymnasium environments. Importing this registers `leanric/CellSleep-v0` and `leanric/Vran-v0`."""

import gymnasium

from leanric.gym.environments import CellSleepEnv, VranEnv
from leanric.gym.exporting import export

gymnasium.register("leanric/CellSleep-v0", "leanric.gym:CellSleepEnv")
gymnasium.register("leanric/Vran-v0", "leanric.gym:VranEnv")

__all__ = ["CellSleepEnv", "VranEnv", "export"]
