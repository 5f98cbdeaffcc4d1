"""What every trainer shares. Subclass `Trainer`, and list it in `XApp.trainers`. It needs the `train` extra."""

from leanric.training.session import Interrupted, Session
from leanric.training.trainer import Trainer

__all__ = ["Interrupted", "Session", "Trainer"]
