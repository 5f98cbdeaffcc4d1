"""What `adaptive` and `oracle` both maximise: vrAIn's reward, less a penalty for traffic that is lost."""

import numpy as np
from pydantic import Field

from leanric.arrays import Floats
from leanric.reward import CPU_WEIGHT, ERROR_WEIGHT
from leanric.xapp import PolicySettings


class Objective(PolicySettings):
    error_weight: float = Field(ERROR_WEIGHT, ge=0, le=1000)
    """vrAIn's M: what undecoded subframes cost, against a buffer that is over its target."""
    cpu_weight: float = Field(CPU_WEIGHT, ge=0, le=1000)
    """vrAIn's λ: what a core costs. The paper's testbed has one, so there it is also the price of the pool."""
    loss_weight: float = Field(50, ge=0, le=1000)
    """What it costs to lose as much traffic as the average cell is offered. The paper's reward has no such term."""

    def service(self, met: Floats, errors: Floats, lost: Floats, offered: Floats) -> Floats:
        """J − M ε − loss, as [cells, options]. `offered` is each cell's traffic, in the unit of `lost`."""
        return np.asarray(met - self.error_weight * errors - self.loss_weight / max(float(offered.mean()), 1e-9) * lost)
