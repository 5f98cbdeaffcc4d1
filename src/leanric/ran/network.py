"""One network in the world: its cells' state, and what they do with a period's demand."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from leanric.arrays import Floats
from leanric.ran import downlink, uplink
from leanric.ran.association import Association
from leanric.ran.channel import Links
from leanric.ran.downlink import per_cell
from leanric.ran.world import Moment, World, nonzero


class Period(NamedTuple):
    """What a network did in one period."""

    moment: Moment
    links: Links
    downlink: downlink.Downlink
    ue_snr_db: Floats
    slots: uplink.Slots
    uplink: uplink.Uplink
    peak_need_cores: float
    radio_w: Floats


class Network:
    """All cells start in the safe state: on, with no quota and no cap (NaN)."""

    period: Period

    def __init__(self, world: World, pool_cores: float) -> None:
        self.world, self.topology, self.pool_cores = world, world.topology, pool_cores
        cells = self.topology.cells
        self.on = np.ones(cells, dtype=bool)
        self.quota_cores = np.full(cells, np.nan)
        self.max_mcs = np.full(cells, np.nan)
        self.users = Association(self.topology)
        self.queue_bits = np.zeros(cells)
        self.switches = 0
        # A node with real workers puts its own here.
        self.transmit: Callable[..., tuple[uplink.Uplink, float]] = uplink.transmit
        self._load: Floats = np.zeros(cells)
        # Arrivals cannot be negative, which bounds how far they spread.
        self._most_spread = -1 / min(world.series[0].min(), -1)

    @property
    def reserved_cores(self) -> float:
        """The awake cells' quotas, or the whole pool while one of them has none."""
        quotas = float(self.quota_cores[self.on].sum())
        return self.pool_cores if np.isnan(quotas) else quotas

    def step(self, moment: Moment) -> Period:
        topology, on = self.topology, self.on
        links = self.world.channel.reach_awake(moment.links, moment.position, on)
        self.users.update(links, on)

        down = downlink.schedule(links, self.users, topology.carrier, on, moment.dl_bps, self._load)
        self._load = down.load

        ue_snr_db = self.world.uplink_snr_db(links, self.users)
        slots = self._slots(moment, ue_snr_db)
        limits = (self.quota_cores, self.max_mcs, self.pool_cores, topology.buffer_target_bytes)
        up, peak_need_cores = self.transmit(topology.decoder, slots, on, *limits, self.queue_bits)
        if not on.all():
            # What a cell still held when it went to sleep is lost.
            up.dropped_bits[~on], self.queue_bits[~on], up.under_target[~on] = self.queue_bits[~on], 0, 1

        radio_w = np.where(on, topology.idle_w + topology.load_w * down.load, topology.sleep_w)
        self.period = Period(moment, links, down, ue_snr_db, slots, up, peak_need_cores, radio_w)
        return self.period

    def _slots(self, moment: Moment, ue_snr_db: Floats) -> uplink.Slots:
        """A cell's uplink is one queue: the sum of its UEs' traffic, at their SNR weighted by that traffic."""
        scenario, serving, cells = self.topology.scenario, self.users.serving, self.topology.cells
        offered_bps = per_cell(serving, moment.ul_bps, cells)
        snr_db = per_cell(serving, moment.ul_bps * ue_snr_db, cells) / nonzero(offered_bps)
        mean_bits = offered_bps * uplink.SLOT_S
        # A backlog that outlasts its UEs drains at the SNR that it had.
        if hasattr(self, "period"):
            snr_db = np.where(offered_bps > 0, snr_db, self.period.slots.snr_db)
        poisson_bits = np.sqrt(mean_bits * (8 * scenario.traffic.burst_bytes))
        spread_bits = np.minimum(poisson_bits, self._most_spread * mean_bits)
        fading_db = float(scenario.radio.fading_db)
        return uplink.Slots(mean_bits, spread_bits, snr_db, fading_db, self.world.series, moment.series_row)
