"""One period of the simulator as a programme for HiGHS, and what its answer would really do in that period."""

import copy
from typing import NamedTuple

import numpy as np

from es_xapp.planning.exact import Limit, Problem, Solution, solve
from es_xapp.policies.estimate import dl_need, ul_need
from leanric import lte
from leanric.arrays import Bools, Floats, Ints
from leanric.ran import uplink
from leanric.ran.accounting import account
from leanric.ran.network import Network
from leanric.summary import Totals

_CHOICES = 8
_DL_LIMIT = 0.9  # leaves room for the change in interference that the answer brings
_UL_TIERS = ((0.5, 0.08), (0.65, 0.25), (0.8, 0.9))
"""Above each airtime, how much faster the share of UEs that miss their QoS grows with it."""
_UL_TANGENTS_DB = (11.0, 16.0)
_OVERLOAD = 9.0


class Answer(NamedTuple):
    on: Bools
    column: Ints
    """[UEs]: where each UE's cell stands in its list, or -1."""
    solution: Solution


def best(network: Network, price_w: float, time_limit_s: float) -> Answer:
    """Least watts, plus `price_w` for each UE that misses its QoS, with any UE on any of its best cells.

    Interference is held at that of the network as it stands, less that of the cell which a UE leaves.
    """
    topology, period, on = network.topology, network.period, network.on
    links, radio, cells = period.links, topology.scenario.radio, topology.cells
    usable = links.rss_dbm >= radio.min_rss_dbm
    ranks = [np.argsort(np.argsort(np.where(among, -links.rss_dbm, np.inf))) for among in (usable, on[links.cell])]
    crowded = radio.max_ues_per_cell < 4 * topology.ues / cells
    ue, column = np.nonzero(usable & (crowded | (ranks[0] < _CHOICES) | (on[links.cell] & (ranks[1] < 3))))
    cell = links.cell[ue, column]

    heard_mw = (links.rss_mw * lte.activity(on, period.downlink.load)[links.cell])[ue]
    rivals = (topology.carrier[links.cell[ue]] == topology.carrier[cell, None]) & (links.cell[ue] != cell[:, None])
    rivals &= (links.cell[ue] != network.users.serving[ue, None]) | on[cell, None]
    sinr = links.rss_mw[ue, column] / ((heard_mw * rivals).sum(axis=1) + 10 ** (lte.DL_NOISE_DBM / 10))
    dl = np.minimum(dl_need(period.moment.dl_bps[ue] / 1000, sinr)[0], 1)
    snr_db = uplink.ue_snr_db(topology.layout.tx_dbm[cell] - links.rss_dbm[ue, column])

    cell_w = price_w * topology.ues / max(np.count_nonzero(on), 1)
    limits = [Limit(np.ones(len(ue)), radio.max_ues_per_cell), Limit(dl, _DL_LIMIT, _OVERLOAD * cell_w)]
    # Airtime is convex in the UEs' mean SNR, so it is the highest of its tangents.
    for tangent_db in _UL_TANGENTS_DB:
        ul = ul_need(period.moment.ul_bps[ue] / 1000, snr_db, np.array(tangent_db))
        limits += [Limit(ul, level, rise * cell_w / len(_UL_TANGENTS_DB)) for level, rise in _UL_TIERS]
        limits.append(Limit(ul, 0.92, _OVERLOAD * cell_w))
    problem = Problem(ue, cell, limits, topology.load_w[cell] * dl, topology.idle_w - topology.sleep_w)
    solution = solve(problem, time_limit_s, on)
    share: Floats = np.zeros(links.cell.shape)
    share[ue, column] = solution.share
    return Answer(solution.on, np.where(share.max(axis=1) > 1e-3, share.argmax(axis=1), -1), solution)


def replay(network: Network, answer: Answer | None, totals: Totals) -> None:
    """Add to `totals` the last period once more, under `answer` or as it was, and once interference has settled."""
    trial = copy.deepcopy(network, {id(kept): kept for kept in (network.world, network.topology, network.period)})
    if answer:
        trial.on = answer.on.copy()
        for ue in np.flatnonzero(answer.column >= 0).tolist():
            trial.users.steer(ue, int(network.period.links.cell[ue, answer.column[ue]]), int(answer.column[ue]))
    for _ in range(3):
        trial.step(network.period.moment)
    trial.switches = int(totals.switches)
    account(totals, trial)
