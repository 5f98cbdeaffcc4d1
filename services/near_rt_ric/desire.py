"""What the operator wants of an xApp."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class Choice(BaseModel):
    """A policy and its settings."""

    model_config = ConfigDict(frozen=True)

    policy: str
    settings: dict[str, Any] = {}


class Desire(BaseModel):
    model_config = ConfigDict(frozen=True)

    started: bool = True
    choice: Choice | None = None
    instead_of: Choice | None = None
    """The xApp's own choice when the operator made theirs."""

    def choice_for(self, own: Choice | None) -> Choice | None:
        """The later word counts: starting an xApp with another policy than before overrides the operator's choice."""
        return self.choice if self.choice and own in (None, self.instead_of) else own
