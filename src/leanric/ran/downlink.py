"""The downlink: SINR under the neighbours' load, CQI and rate, and each cell's PRB scheduler."""

from typing import NamedTuple

import numpy as np

from leanric import lte
from leanric.arrays import Bools, Floats, Ints
from leanric.jit import kernel
from leanric.ran.association import Association
from leanric.ran.channel import Links

_NOISE_MW = 10 ** (lte.DL_NOISE_DBM / 10)
_COUPLING_ROUNDS = 2


class Downlink(NamedTuple):
    """One period. `load` is [cells], and the rest are [UEs]. A UE with no cell has NaN for SINR and need."""

    load: Floats
    sinr: Floats
    need: Floats
    """The share of its cell's PRBs that a UE's demand takes."""
    satisfaction: Floats
    """The share of its demand that a UE got."""


def link_rates(links: Links, users: Association, carrier: Ints, on: Bools, load: Floats) -> tuple[Floats, Floats]:
    """Each UE's linear SINR, and its rate in bit/s on all PRBs. A cell disturbs others as much as it transmits."""
    activity = lte.activity(on, load)
    sinr, rate_bps = np.empty((2, len(users.serving)))
    tables = (_NOISE_MW, lte.CQI_SINR, lte.CQI_RATE_BPS)
    _adapt(links.cell, links.rss_mw, users.serving, users.column, carrier, activity, *tables, sinr, rate_bps)
    return sinr, rate_bps


def schedule(links: Links, users: Association, carrier: Ints, on: Bools, demand_bps: Floats, load: Floats) -> Downlink:
    """Load sets interference, and interference sets load, so iterate from the last period's `load`."""
    for _ in range(_COUPLING_ROUNDS):
        sinr, rate_bps = link_rates(links, users, carrier, on, load)
        need = demand_bps / rate_bps
        asked = per_cell(users.serving, need, len(on))
        load = np.minimum(asked, 1)
    satisfaction = (users.serving >= 0).astype(np.float64)
    if asked.max() > 1:
        crowded = np.flatnonzero((asked[users.serving] > 1) & (need > 0))
        satisfaction[crowded] = _round_robin(need[crowded], users.serving[crowded]) / need[crowded]
    return Downlink(load, sinr, need, satisfaction)


def per_cell(serving: Ints, values: Floats, cells: int) -> Floats:
    """[cells]: the sum of `values` over each cell's UEs."""
    return np.bincount(serving + 1, values, cells + 1)[1:].astype(np.float64, copy=False)


def _round_robin(need: Floats, cell: Ints) -> Floats:
    """Equal airtime for all in an overloaded cell, with what light users leave going to the others."""
    content = np.zeros(len(need), dtype=bool)
    while True:
        left = 1 - np.bincount(cell, need * content)
        fair = (left / np.maximum(np.bincount(cell, ~content), 1))[cell]
        if not (~content & (need <= fair)).any():
            return np.where(content, need, fair)
        content |= need <= fair


@kernel
def _adapt(
    cell: Ints,
    rss_mw: Floats,
    serving: Ints,
    column: Ints,
    carrier: Ints,
    activity: Floats,
    noise_mw: float,
    cqi_sinr: Floats,
    cqi_rate_bps: Floats,
    sinr: Floats,
    rate_bps: Floats,
) -> None:
    for ue in range(len(serving)):
        own = serving[ue]
        if own < 0:
            sinr[ue] = rate_bps[ue] = np.nan
            continue
        disturbance_mw = noise_mw
        for k in range(cell.shape[1]):
            c = np.uint32(cell[ue, k])
            disturbance_mw += rss_mw[ue, k] * activity[c] * ((carrier[c] == carrier[own]) & (c != own))
        sinr[ue] = rss_mw[ue, column[ue]] / disturbance_mw
        cqi = 0
        for k in range(len(cqi_sinr)):
            cqi += sinr[ue] >= cqi_sinr[k]
        # Below CQI 1, HARQ combines repeats, so the rate falls in proportion to the SINR.
        rate_bps[ue] = cqi_rate_bps[cqi - 1] if cqi else cqi_rate_bps[0] * sinr[ue] / cqi_sinr[0]
