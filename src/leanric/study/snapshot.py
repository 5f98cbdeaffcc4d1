"""One set of measurements, and the plan that answers it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from leanric.arrays import Bools, Floats, Ints
from leanric.e2.node_info import MAX_CELLS
from leanric.errors import UserError, describe_invalid
from leanric.scenario.schema import MAX_UES

MAX_BYTES = 256 << 20


@dataclass(frozen=True)
class Snapshot:
    rss_dbm: Floats
    """[UEs, cells]. NaN where a UE does not hear a cell."""
    min_rss_dbm: float
    max_ues_per_cell: int

    @property
    def reach(self) -> Bools:
        """[UEs, cells]: which cells could serve each UE."""
        return self.rss_dbm >= self.min_rss_dbm


class Plan(NamedTuple):
    on: Bools
    serving: Ints
    """[UEs]. -1 where no cell can serve one."""
    note: str = ""
    """What a reader must know, such as a bound."""


Planner = Callable[[Snapshot], Plan]
"""Serves as many UEs as any plan could. An xApp lists its planners in `XApp.planners`."""


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    version: Literal[1] = 1
    rss_dbm: Annotated[list[Annotated[list[float | None], Field(fail_fast=True)]], Field(fail_fast=True)]
    min_rss_dbm: float = -95
    max_ues_per_cell: Annotated[int, Field(ge=1, strict=False)] = 10


def read_snapshot(path: Path) -> Snapshot:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UserError(f"{path} is larger than a snapshot may be ({MAX_BYTES >> 20} MiB)")
        given = _File.model_validate_json(content.decode("utf-8-sig"))
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text") from None
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise UserError(f"{path}: {describe_invalid(error) if first['loc'] else first['msg']}") from None

    rows = given.rss_dbm
    if not any(rows):
        raise UserError(f"{path}: rss_dbm is empty; it needs one row a UE and one column a cell")
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise UserError(
                f"{path}: rss_dbm is ragged: row {index} has {len(row)} values and row 0 has {len(rows[0])}; "
                "write null where a UE does not hear a cell"
            )
    if len(rows) > MAX_UES or len(rows[0]) > MAX_CELLS:
        raise UserError(f"{path}: a snapshot may have at most {MAX_UES:,} UEs and {MAX_CELLS:,} cells")
    return Snapshot(np.array(rows, dtype=np.float64), given.min_rss_dbm, min(given.max_ues_per_cell, MAX_UES))
