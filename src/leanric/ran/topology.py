"""What stays fixed in a scenario, whatever the seed: its cells, how they neighbour each other, and their load."""

import numpy as np

from leanric.arrays import Array, Floats, Ints
from leanric.errors import UserError
from leanric.ran.power import RADIO_POWER
from leanric.ran.profile import load_model
from leanric.ran.uplink import Decoder
from leanric.scenario.layout import make_layout
from leanric.scenario.load_series import make_load_series, scripted_load_series
from leanric.scenario.schema import MAX_UES, Scenario


class Topology:
    """Cell columns are [cells], and positions are x + iy in metres."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.layout = layout = make_layout(scenario.sites)
        if scenario.script is None or scenario.traffic.file is not None:
            self.load = make_load_series(scenario.traffic, layout)
        else:
            self.load = scripted_load_series(scenario.script, scenario.period_s, layout)
        self.cells = len(layout.name)
        self.position = layout.x_m + 1j * layout.y_m
        self.site_position = self.position[np.unique(layout.site, return_index=True)[1]]
        self.site_cells = nearest(self.site_position, self.position, scenario.radio.neighbours)
        self.carrier = np.unique(layout.frequency_ghz, return_inverse=True)[1].astype(np.int32)
        self.layer, self.layers = _layers(layout.site, self.carrier)

        count = scenario.ues.count
        self.ues = round(scenario.ues.per_site * len(self.site_position)) if count is None else count
        if self.ues > MAX_UES:
            raise UserError(f"ues.per_site gives {self.ues:,} UEs, and a node may have {MAX_UES:,}; lower it")

        self.power = RADIO_POWER[scenario.power.model]
        self.idle_w = _or_default(layout.idle_w, self.power.idle_w)
        self.load_w = _or_default(layout.load_w, self.power.load_w)
        self.sleep_w = _or_default(layout.sleep_w, self.power.sleep_w)
        targets = scenario.compute.buffer_target_bytes
        if len(targets) not in (1, self.cells):
            raise UserError(f"compute.buffer_target_bytes has {len(targets)} values for {self.cells} cells")
        self.buffer_target_bytes = np.full(self.cells, targets, dtype=np.float64)
        self.decoder = Decoder.of(load_model(scenario.compute.profile), scenario.compute.slowdown)


def nearest(points: Array, others: Array, count: int) -> Ints:
    """[points, count]: the nearest of `others` to each point, nearest first."""
    count = min(count, len(others))
    rows = []
    for chunk in np.array_split(points, 1 + len(points) * len(others) // 500_000):
        distance = np.abs(chunk[:, None] - others)
        close = np.sort(np.argpartition(distance, count - 1)[:, :count])
        order = np.argsort(np.take_along_axis(distance, close, 1), kind="stable")
        rows.append(np.take_along_axis(close, order, 1))
    return np.concatenate(rows).astype(np.int32)


def _layers(site: Ints, carrier: Ints) -> tuple[Ints, Ints]:
    """Which of its site's carriers each cell is on, and how many carriers that site has."""
    pairs, pair = np.unique(np.stack([site, carrier], axis=1), axis=0, return_inverse=True)
    first = np.searchsorted(pairs[:, 0], site)
    return (pair - first).astype(np.int32), np.bincount(pairs[:, 0])[site].astype(np.int32)


def _or_default(column: Floats, default: float) -> Floats:
    return np.where(np.isnan(column), default, column)
