"""Parameters that several routes share."""

from typing import Annotated

from fastapi import Path

NodeId = Annotated[str, Path(examples=["node-0"])]
CellId = Annotated[int, Path(examples=[3], description="The cell's row in its node")]
XAppName = Annotated[str, Path(examples=["es-xapp"])]
