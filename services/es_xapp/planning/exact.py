"""The cheapest set of cells, as a mixed-integer programme for HiGHS."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import highspy
import numpy as np
from numpy.typing import ArrayLike

from es_xapp.planning import search
from es_xapp.planning.matching import Matching
from leanric.arrays import Bools, Floats, Ints
from leanric.study.snapshot import Plan, Snapshot

TIME_LIMIT_S = 20.0


class Limit(NamedTuple):
    """In each awake cell, the links' needs add up to at most `level`."""

    need: Floats
    level: float = 1.0
    excess_cost: float | None = None
    """If given, the limit may be passed at this cost a unit."""


@dataclass(frozen=True)
class Problem:
    """Each link is a UE and a cell that could serve it. A UE may be split between cells."""

    ue: Ints
    cell: Ints
    limits: Sequence[Limit]
    link_cost: Floats
    cell_cost: Floats
    served: float | None = None
    """How many UEs must be served. By default, as many as can be with all cells on."""


class Solution(NamedTuple):
    on: Bools
    share: Floats
    """[links]: how much of its UE each link carries."""
    cost: float
    bound: float
    """No solution costs less."""
    proven: bool


def plan(snapshot: Snapshot, time_limit_s: float = TIME_LIMIT_S, *, warm: bool = True) -> Plan:
    """The fewest cells. HiGHS starts from the search's plan, or if not `warm` from all on."""
    matching = Matching(snapshot)
    served, capacity = np.count_nonzero(matching.serving >= 0), snapshot.max_ues_per_cell
    on = search.plan(snapshot).on if warm else matching.on.copy()
    bound = math.ceil(served / capacity)
    if np.count_nonzero(on) > bound:
        ue, cell = np.nonzero(matching.reach)
        problem = Problem(ue, cell, [Limit(np.ones(len(ue)), capacity)], np.zeros(len(ue)), np.ones(len(on)), served)
        solution = solve(problem, time_limit_s, on)
        on, bound = min(on, solution.on, key=np.count_nonzero), max(bound, math.ceil(solution.bound - 1e-6))
    count = np.count_nonzero(on)
    note = f"HiGHS stopped at its limit of {time_limit_s:g} s with {count} cells on. No plan has fewer than {bound}."
    return matching.plan(on, note if count > bound else "")


def solve(problem: Problem, time_limit_s: float, start: Bools) -> Solution:
    """If HiGHS finds nothing in time, the answer is all cells on."""
    cells, links = len(problem.cell_cost), len(problem.ue)
    highs, served_row = _programme(problem)
    switches, shares = np.arange(cells, dtype=np.int32), np.arange(cells, cells + links, dtype=np.int32)

    def run(on: Bools) -> Floats | None:
        highs.changeColsBounds(cells, switches, on * 1.0, on * 1.0)
        highs.run()
        return values()

    def values() -> Floats | None:
        feasible = highs.getInfo().primal_solution_status == highspy.kSolutionStatusFeasible
        return np.array(highs.getSolution().col_value) if feasible else None

    all_on, served = np.ones(cells, dtype=bool), problem.served
    if served is None:
        most, _ = _programme(replace(problem, limits=[limit for limit in problem.limits if limit.excess_cost is None]))
        most.changeColsCost(links, shares, np.full(links, -1.0))
        most.changeColsBounds(cells, switches, np.ones(cells), np.ones(cells))
        most.run()
        served = -most.getObjectiveValue()
    highs.changeColsCost(cells + links, np.r_[switches, shares], np.r_[problem.cell_cost, problem.link_cost])
    highs.changeRowBounds(served_row, served - 1e-6, math.inf)
    first = run(start)
    if first is None:
        first = run(all_on)
    assert first is not None
    cost = highs.getObjectiveValue()

    highs.changeColsBounds(cells, switches, np.zeros(cells), np.ones(cells))
    highs.changeColsIntegrality(cells, switches, np.full(cells, highspy.HighsVarType.kInteger.value, dtype=np.uint8))
    highs.setOptionValue("time_limit", float(time_limit_s))
    highs.setSolution(len(first), np.arange(len(first), dtype=np.int32), first)
    highs.run()
    found, proven = values(), highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    best, cost = (first, cost) if found is None else (found, highs.getObjectiveValue())
    return Solution(best[:cells] > 0.5, best[shares], cost, max(highs.getInfo().mip_dual_bound, 0), proven)


def _programme(problem: Problem) -> tuple[highspy.Highs, int]:
    """The constraints, and the row that counts the UEs served. The columns are the cells' switches, the links, and excesses."""
    cells, links = len(problem.cell_cost), len(problem.ue)
    switch, link = np.arange(cells), np.arange(links)
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)
    highs.addVars(cells + links, np.zeros(cells + links), np.ones(cells + links))

    def at_most(limit: float, *terms: tuple[Ints, Ints, ArrayLike]) -> None:
        """Each term is rows, their columns and their coefficients."""
        row, column, value = np.concatenate([np.broadcast_arrays(*term) for term in terms], axis=1)
        order = np.argsort(row, kind="stable")
        starts = np.unique(row[order], return_index=True)[1].astype(np.int32)
        bounds = np.full(len(starts), -math.inf), np.full(len(starts), limit)
        highs.addRows(len(starts), *bounds, len(order), starts, column[order].astype(np.int32), value[order] * 1.0)

    at_most(1, (problem.ue, cells + link, 1))
    at_most(0, (link, cells + link, 1), (link, problem.cell, -1))
    for need, level, excess_cost in problem.limits:
        if np.bincount(problem.cell, np.maximum(need, 0)).max(initial=0) <= level:
            continue
        excess = highs.getNumCol() + switch
        highs.addVars(cells, np.zeros(cells), np.full(cells, 0 if excess_cost is None else math.inf))
        highs.changeColsCost(cells, excess.astype(np.int32), np.full(cells, excess_cost or 0.0))
        at_most(0, (problem.cell, cells + link, need), (switch, switch, -level), (switch, excess, -1))
    highs.addRow(0, math.inf, links, (cells + link).astype(np.int32), np.ones(links))
    return highs, highs.getNumRow() - 1
