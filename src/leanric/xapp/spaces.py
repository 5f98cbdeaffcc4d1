"""How an agent sees a node and acts on it. The Gymnasium environments and the deployed policies both use these."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from leanric import lte
from leanric.arrays import Array, Floats, Ints
from leanric.e2 import kpm
from leanric.e2.kpm import Report
from leanric.e2.node_info import NodeInfo
from leanric.e2.rc import Controls

FEATURE_LIMIT = 4.0
_NEARBY_SITES = 7


class Spaces(ABC):
    kind: ClassVar[str]
    """Of a model file. It changes whenever features or actions do."""
    measurements: ClassVar[tuple[str, ...]]
    features: ClassVar[tuple[str, ...]]
    actions_per_cell: ClassVar[int]

    def __init__(self, node: NodeInfo) -> None:
        self.node = node
        self.observation_shape = (len(node.cells), len(self.features))
        self.action_size = len(node.cells) * self.actions_per_cell

    def observe(self, report: Report) -> Array:
        """[cells, features], in float32. What is not measured is 0."""
        columns = self._columns(report)
        table = np.array([columns[name] for name in self.features], dtype=np.float32).T
        return np.where(np.isnan(table), 0, table.clip(-FEATURE_LIMIT, FEATURE_LIMIT))

    def act(self, report: Report, action: Array) -> Controls:
        if np.size(action) != self.action_size or not np.isfinite(action).all():
            raise ValueError(f"an action must be {self.action_size} finite numbers")
        return self._controls(report, np.asarray(action, np.float64).reshape(-1, self.actions_per_cell))

    @abstractmethod
    def _columns(self, report: Report) -> dict[str, Array]: ...

    @abstractmethod
    def _controls(self, report: Report, action: Floats) -> Controls: ...


class SleepSpaces(Spaces):
    """The action says, for each cell, whether it is to be asleep. The node moves the UEs."""

    kind = "gym-sleep-1"
    measurements = (kpm.ASLEEP, kpm.PRB_DL, kpm.PRB_UL, kpm.CONNECTED)
    features = (
        *("asleep", "load_dl", "load_ul", "ues", "upper_carrier"),
        *("site_load", "site_others_awake", "nearby_load", "nearby_peak_load", "nearby_asleep"),
    )
    actions_per_cell = 1

    def __init__(self, node: NodeInfo) -> None:
        super().__init__(node)
        cells = node.cells
        _, first, self._site = np.unique(cells.site, return_index=True, return_inverse=True)
        self._site_cells = np.bincount(self._site)
        lowest_ghz = np.full(len(first), np.inf)
        np.minimum.at(lowest_ghz, self._site, cells.frequency_ghz)
        self._upper = cells.frequency_ghz > lowest_ghz[self._site]
        places, count = (cells.x_m + 1j * cells.y_m)[first], min(_NEARBY_SITES, len(first))
        self._nearby: Ints = np.array([np.argpartition(abs(places - one), count - 1)[:count].copy() for one in places])

    def _columns(self, report: Report) -> dict[str, Array]:
        site, asleep = self._site, report[kpm.ASLEEP]
        load_dl, load_ul = report[kpm.PRB_DL] / 100, report[kpm.PRB_UL] / 100
        load, site_peak = np.fmax(load_dl, load_ul), np.zeros(len(self._site_cells), np.float32)
        site_load = np.bincount(site, load) / self._site_cells
        np.maximum.at(site_peak, site, load)
        site_asleep, others = np.bincount(site, asleep), self._site_cells[site] - 1
        return {
            "asleep": asleep,
            "load_dl": load_dl,
            "load_ul": load_ul,
            "ues": np.log10(1 + report[kpm.CONNECTED]),
            "upper_carrier": self._upper,
            "site_load": site_load[site],
            "site_others_awake": (others - site_asleep[site] + asleep) / np.maximum(others, 1),
            "nearby_load": site_load[self._nearby].mean(axis=1)[site],
            "nearby_peak_load": site_peak[self._nearby].max(axis=1)[site],  # a mean hides overload among sleepers
            "nearby_asleep": (site_asleep / self._site_cells)[self._nearby].mean(axis=1)[site],
        }

    def _controls(self, report: Report, action: Floats) -> Controls:
        wanted, asleep, reason = action[:, 0] > 0.5, report[kpm.ASLEEP] == 1, "the agent's choice"
        return Controls().wake(np.flatnonzero(asleep & ~wanted), reason).sleep(np.flatnonzero(wanted & ~asleep), reason)


class VranSpaces(Spaces):
    """The action is each cell's CPU share and then its MCS cap, both from −1 to 1. Shares shrink to fit the pool."""

    kind = "gym-vran-1"
    measurements = (
        *(kpm.ASLEEP, kpm.UL_OFFERED, kpm.PRB_UL, kpm.UL_SNR, kpm.UL_MCS, kpm.UL_BUFFER_MET, kpm.UL_DECODE_ERRORS),
        *(kpm.CPU_USED, kpm.CPU_PEAK, kpm.CPU_THROTTLED, kpm.CPU_SHARE, kpm.MAX_MCS),
    )
    features = (
        *("asleep", "offered", "load_ul", "snr", "mcs", "buffer_met", "decode_errors"),
        *("cpu_used", "cpu_peak", "cpu_throttled", "cpu_share", "max_mcs"),
    )
    actions_per_cell = 2

    def __init__(self, node: NodeInfo) -> None:
        super().__init__(node)
        self.most_cores = min(node.pool_cores, max(1.0, 2 * node.pool_cores / len(node.cells)))
        """The share that an action of 1 asks for."""

    def _columns(self, report: Report) -> dict[str, Array]:
        return {
            "asleep": report[kpm.ASLEEP],
            "offered": report[kpm.UL_OFFERED] / 20_000,
            "load_ul": report[kpm.PRB_UL] / 100,
            "snr": report[kpm.UL_SNR] / 30,
            "mcs": report[kpm.UL_MCS] / lte.MAX_UL_MCS,
            "buffer_met": report[kpm.UL_BUFFER_MET] / 100,
            "decode_errors": report[kpm.UL_DECODE_ERRORS] / 100,
            "cpu_used": report[kpm.CPU_USED] / self.most_cores,
            "cpu_peak": report[kpm.CPU_PEAK] / self.most_cores,
            "cpu_throttled": report[kpm.CPU_THROTTLED] / 100,
            "cpu_share": np.fmin(report[kpm.CPU_SHARE] / self.most_cores, 1),
            "max_mcs": np.fmin(report[kpm.MAX_MCS] / lte.MAX_UL_MCS, 1),
        }

    def _controls(self, report: Report, action: Floats) -> Controls:
        cells = np.flatnonzero(report[kpm.ASLEEP] == 0)
        share, cap = (action[cells].clip(-1, 1).T + 1) / 2
        cores = share * self.most_cores
        cores *= self.node.pool_cores / max(cores.sum(), self.node.pool_cores)
        controls = Controls().set_cpu_share(cells, cores, "the agent's choice")
        mcs = np.round(cap * lte.MAX_UL_MCS)
        changed = mcs != report[kpm.MAX_MCS][cells]
        return controls.set_max_mcs(cells[changed], mcs[changed], "the agent's choice")
