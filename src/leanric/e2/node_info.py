"""What a node says of itself at E2 setup."""

from dataclasses import dataclass

from leanric.arrays import Floats, Ints

MAX_CELLS = 1 << 14
"""An NCI has 36 bits: 22 name the node, and the rest its cell."""


@dataclass(frozen=True, slots=True)
class Cells:
    """A node's cells as columns. A cell's id is its row. Integers are int64, and floats float64."""

    name: tuple[str, ...]
    nci: Ints
    tac: Ints
    site: Ints
    x_m: Floats
    y_m: Floats
    frequency_ghz: Floats
    """Cells disturb each other only on the same frequency."""
    idle_w: Floats
    """An awake radio draws idle_w + load_w × its downlink load, and a sleeping one sleep_w."""
    load_w: Floats
    sleep_w: Floats
    buffer_target_bytes: Floats
    """vrAIn's Q."""

    def __len__(self) -> int:
        return len(self.name)


@dataclass(frozen=True, slots=True)
class NodeInfo:
    """What stays the same while a node runs."""

    id: str
    scenario: str
    period_s: float
    pool_cores: float
    min_rsrp_dbm: float
    """A cell can serve a UE that hears it at least this well."""
    max_ues_per_cell: int
    prbs: int
    noise_dbm: float
    """Per resource element, as RSRP is."""
    measurements: tuple[str, ...]
    cells: Cells
