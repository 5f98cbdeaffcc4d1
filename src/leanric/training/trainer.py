"""The interface that every trainer has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import TypeAdapter, ValidationError

from leanric.errors import UserError, describe_invalid
from leanric.training.session import Session
from leanric.xapp.policy import PolicySettings


class Trainer(ABC):
    """Trains one policy's model. `train` loops over `session.rounds(...)`, and ends with `session.export(...)`."""

    Settings: ClassVar[type[Any]] = PolicySettings
    """The hyperparameters, each with a default: a pydantic model or dataclass. Users set them as `train.KEY`."""
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Named sets of hyperparameters, for `--preset`."""
    scenario: ClassVar[str] = "city"
    """Where it trains unless the user names a scenario."""

    @abstractmethod
    def train(self, session: Session) -> None: ...

    @classmethod
    def settings(cls, values: Mapping[str, Any], preset: str | None = None) -> Any:
        if preset is not None and preset not in cls.presets:
            raise UserError(f"there is no preset {preset!r}; this policy has {', '.join(cls.presets) or 'none'}")
        try:
            return TypeAdapter(cls.Settings).validate_python({**cls.presets.get(preset or "", {}), **values})
        except ValidationError as error:
            raise UserError(describe_invalid(error, "train.", cls.Settings)) from None
