"""Decides which trace each cell follows: by name, or else by a sample that stands for the whole file."""

import hashlib
from collections import Counter, defaultdict

import numpy as np

from leanric.arrays import Floats, Ints
from leanric.scenario.inputs import Layout
from leanric.scenario.readers.names import fold
from leanric.scenario.readers.samples import FULL_LOAD, Samples

SWEEPS = 3


def match_traces(samples: Samples, layout: Layout) -> tuple[Ints, list[str]]:
    """[cells]: an index into the samples' traces; and notes on how they were matched."""
    cells = len(layout.name)
    trace, by_cell = _by_name(samples.names, layout)
    unmatched = np.flatnonzero(trace < 0)
    notes = []
    if matched := cells - len(unmatched):
        notes.append(f"Matched {by_cell:,} of {cells:,} cells by cell name and {matched - by_cell:,} by site name.")
    if len(samples.names) == 1 and len(unmatched):
        return np.zeros(cells, np.int64), [*notes, "The file has one trace, so every cell follows it."]
    if len(unmatched):
        chosen, error = _representatives(samples, len(unmatched))
        # Dealing by a hash of the name keeps the load from rising across the map.
        trace[sorted(unmatched, key=lambda at: hashlib.sha256(fold(layout.name[at]).encode()).digest())] = chosen
        example = "/".join(filter(None, samples.names[0]))
        who = f"The other {len(unmatched):,}" if matched else f"No name matches, so the {cells:,}"
        notes.append(
            f"{who} cells (such as {layout.name[unmatched[0]]!r}) follow {len(set(chosen.tolist())):,} of the file's"
            f" traces (such as {example!r}), taken evenly from its quietest to its busiest and dealt out by a hash of"
            f" the cell's name. Their mean load is within {error:.3f} of the file's at every hour of the day."
        )
    return trace, notes


def _by_name(names: list[tuple[str, str]], layout: Layout) -> tuple[Ints, int]:
    """[cells]: the trace or -1; and how many were matched by the cell's own name."""
    folded = [(fold(site), fold(cell)) for site, cell in names]
    uses = Counter(cell for _, cell in folded)
    of_cell = {cell: at for at, (_, cell) in enumerate(folded) if cell and uses[cell] == 1}
    of_cell |= {f"{site}/{cell}": at for at, (site, cell) in enumerate(folded) if site and cell}
    of_site = defaultdict(list)
    for at, (site, cell) in enumerate(folded):
        of_site[site or cell].append(at)
    sites = [fold(site) for site in layout.site_name]
    trace = np.full(len(sites), -1)
    for at, (name, site) in enumerate(zip(map(fold, layout.name), sites, strict=True)):
        stem = name.rpartition("/")[0]  # without the carrier that a row with no band was given
        keys = [f"{site}/{name}", name] + ([f"{site}/{fold(stem)}", fold(stem)] if fold(stem) != site else [])
        trace[at] = next((of_cell[key] for key in keys if key in of_cell), -1)
    taken, turn = set(trace.tolist()), Counter[str]()
    by_cell = int(np.count_nonzero(trace >= 0))
    for row in np.flatnonzero(trace < 0):
        if own := of_site.get(site := sites[row]):
            free = [at for at in own if at not in taken] or own
            trace[row] = free[turn[site] % len(free)]
            turn[site] += 1
    return trace, by_cell


def _representatives(samples: Samples, count: int) -> tuple[Ints, float]:
    """A stratified sample of the traces, and the largest error of its mean load by hour of the day.

    The traces, in order of mean load, are cut into strata that hold equally many measurements. Each stratum gives the
    trace that brings the sample's hourly mean closest to the file's.
    """
    profile, weight, target = _hourly(samples)
    order = np.argsort(profile.mean(axis=1), kind="stable")
    ends = np.cumsum(weight[order])
    middles = ends - weight[order] / 2
    edges = np.linspace(0, ends[-1], count + 1)
    chosen = order[np.searchsorted(ends, (edges[:-1] + edges[1:]) / 2)]
    bounds = np.searchsorted(middles, edges)
    excess = profile[chosen].sum(axis=0) - count * target
    for stratum in np.tile(np.flatnonzero(np.diff(bounds) > 1), SWEEPS):
        members = order[bounds[stratum] : bounds[stratum + 1]]
        # A trace that is mostly gaps would be mostly filled in.
        members = members[weight[members] * 2 >= weight[members].max()]
        after = excess - profile[chosen[stratum]] + profile[members]
        best = np.square(after).sum(axis=1).argmin()
        chosen[stratum], excess = members[best], after[best]
    return chosen, float(np.abs(excess).max() / count)


def _hourly(samples: Samples) -> tuple[Floats, Floats, Floats]:
    """Each trace's mean load by hour of the day [traces, hours], its measurements [traces], and the file's [hours]."""
    slot, load = samples.trace * 24 + samples.time_ms // 3_600_000 % 24, samples.downlink
    if (unknown := np.isnan(load)).any():
        slot, load = slot[~unknown], load[~unknown]
    total, count = (np.bincount(slot, weights, 24 * len(samples.names)).reshape(-1, 24) for weights in (load, None))
    hours = count.any(axis=0)
    total, count = total[:, hours], count[:, hours]
    mean = total.sum(axis=1, keepdims=True) / count.sum(axis=1, keepdims=True)
    profile = np.where(count > 0, total / np.maximum(count, 1), mean) / FULL_LOAD
    return profile, count.sum(axis=1).astype(float), total.sum(axis=0) / count.sum(axis=0) / FULL_LOAD
