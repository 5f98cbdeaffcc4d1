"""One small Q-network, shared by all cells, values each of them awake and asleep."""

from pathlib import Path

import numpy as np

from es_xapp.policies.demand import SAMPLINGS
from es_xapp.policies.greedy import SLEEP_MARGIN, Greedy
from es_xapp.policies.twin import Outlook
from leanric.arrays import Floats
from leanric.xapp import NodeInfo, PolicySettings, Report
from leanric.xapp.model import Model

KIND = "cell-dqn"
SHIPPED = Path(__file__).parents[1] / "models" / "cell-dqn.onnx"
FEATURES, ASLEEP_FEATURE = 17, 12
GAIN_RANGE = -8.0, 4.0
"""In typical sleeps. A worse loss than this does not last, because it wakes the cell."""
_SCORE_PER_VALUE = 0.3


class CellDqn(Greedy):
    """The twin says what a sleep is worth on past demand. The network has learned what it turns out to be worth."""

    class Settings(Greedy.Settings):
        model: Path | None = None
        """A file from `leanric train cell-dqn`. By default, the shipped one."""

    def __init__(self, node: NodeInfo, settings: PolicySettings | None = None) -> None:
        super().__init__(node, settings)
        shapes = {"features": (None, FEATURES)}, {"q": (None, 2)}
        self._model = Model(self.settings.model or SHIPPED, KIND, *shapes)

    def score(self, report: Report, load: Floats, outlook: Outlook) -> Floats:
        """A cell sleeps once it is worth more asleep, and wakes once it is worth a switch more awake."""
        awake, asleep = self._model(features=features(self, load, outlook))[0].T
        return np.asarray(SLEEP_MARGIN + _SCORE_PER_VALUE * np.nan_to_num(asleep - awake))


def features(policy: Greedy, load: Floats, outlook: Outlook) -> Floats:
    """[cells, FEATURES]. All are local and have no unit, so one model serves any network. The first is the gain."""
    cells, unit_w = load.shape[1], policy.unit_w
    shifted = np.bincount(outlook.cell, outlook.shift, cells)
    # How far the last report is above the forecast, in the cell and in those that share its UEs.
    heat = np.clip(load - outlook.load, -0.5, 0.5)
    around = [np.bincount(outlook.cell, outlook.shift * h[outlook.partner], cells) / (shifted + 0.01) for h in heat]
    largest = np.zeros(cells)
    np.maximum.at(largest, outlook.cell, outlook.shift)
    columns = np.broadcast_arrays(
        np.clip(outlook.gain_w(policy.price_w) / unit_w, *GAIN_RANGE),
        *np.arcsinh(np.array([outlook.saved_w, outlook.quiet_w, policy.price_w * outlook.failures]) / unit_w),
        *np.minimum([*outlook.worst, shifted, largest], 2) * 2 - 1,
        *(5 * heat),
        *(5 * np.array(around)),
        ~policy.board.on,
        np.clip(np.log(policy.allowance.factor), -1, 1.3),
        5 * (policy.demand.growth - 1),
        len(policy.demand) / SAMPLINGS,
        policy.node.cells.load_w / (4 * unit_w),
    )
    return np.stack(columns, axis=1, dtype=np.float32)
