from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from es_xapp.policies.allowance import _starved
from es_xapp.policies.cell_dqn import CellDqn
from es_xapp.policies.estimate import Estimate
from es_xapp.policies.placement import measured_load
from es_xapp.policies.twin import Twin
from leanric.e2 import kpm
from leanric.e2.rc import Action, Controls
from leanric.ran.downlink import _round_robin
from leanric.scenario.load import load_scenario
from leanric.study.batch import Run
from leanric.xapp.policy import Guidance
from tests.networks import order, running_node, small_city

ALONE = ("es.policy=cell-dqn", "vran.policy=legacy")


def answers(node, policy, steps, *, apply=True):
    for _ in range(steps):
        node.step()
        controls = policy.decide(node.report(policy.measurements))
        assert not apply or not order(node, controls)
        yield controls


def test_it_saves_more_than_the_heuristic_at_equal_service():
    ours, theirs = (
        Run(small_city("sites.count=19", "duration_s=1h", "start_s=8h", *ALONE, f"es.policy={policy}")).finish()
        for policy in ("cell-dqn", "heuristic")
    )
    assert ours["equal_service"]
    assert ours["energy_saved_pct"] > theirs["energy_saved_pct"] + 1


def test_service_is_back_three_periods_after_a_district_triples():
    batch = Run(load_scenario("city", ["start_s=9600", "traffic.surges=[{start_s: 3h}]", "seed=4", *ALONE]))
    totals, met = batch.node.totals, []
    for _ in range(70):
        before = totals.ue_qos_met_s, totals.ue_s
        batch.step()
        met.append((totals.ue_qos_met_s - before[0]) / (totals.ue_s - before[1]))
    assert met[60] < 0.99
    assert min(met[63:]) > 0.99
    assert np.count_nonzero(~batch.node.network.on) > 15


def test_it_moves_ues_before_it_sleeps_their_cell_and_gives_reasons():
    node = running_node("start_s=4h")
    controls = CellDqn(node.info).decide(node.report(CellDqn.measurements))
    slept = [cell for action, cell, _, _ in controls if action == Action.SLEEP]
    moved = {int(ue) for action, _, ue, _ in controls if action == Action.HANDOVER}
    assert slept
    assert moved == set(np.flatnonzero(np.isin(node.network.users.serving, slept)))
    assert all(controls.reasons)


def test_it_backs_off_when_nothing_is_applied():
    node = running_node("start_s=4h")
    batches = list(answers(node, CellDqn(node.info), 90, apply=False))
    asked = Counter(cell for batch in batches for action, cell, _, _ in batch if action == Action.SLEEP)
    assert 1 <= max(asked.values()) <= 3
    assert sum(map(bool, batches)) < 30


def test_it_leaves_alone_cells_that_must_stay_on():
    node = running_node("start_s=4h")
    policy, pinned = CellDqn(node.info), np.arange(14) < 6
    policy.guidance = Guidance(pinned, np.zeros(14, dtype=bool))
    list(answers(node, policy, 20))
    assert node.network.on[pinned].all()
    assert np.count_nonzero(~node.network.on) >= 4


def test_no_cell_sleeps_more_often_than_its_limit():
    surges = [f"{{start_s: {14_700 + 900 * n}, duration_s: 200, factor: 9, radius_m: 5000}}" for n in range(4)]
    node = running_node("start_s=4h", f"traffic.surges=[{', '.join(surges)}]")
    policy = CellDqn(node.info, CellDqn.Settings(sleeps_per_day=1, hold_s=0, review_s=40))
    switches = Counter((action, cell) for batch in answers(node, policy, 160) for action, cell, _, _ in batch)
    assert max(switches[Action.SLEEP, cell] for cell in range(14)) == 1
    assert any(switches[Action.WAKE, cell] for cell in range(14))


@pytest.mark.parametrize(
    "settings",
    [
        ["ues.count=0"],
        ["traffic.load=0"],
        ["traffic.load=1"],
        ["sites.count=1", "sites.carriers_ghz=[2]"],
        ["sites.spacing_m=6000"],
        ["radio.max_ues_per_cell=9"],
        ["radio.neighbours=2", "sites.carriers_ghz=[0.8, 1.8, 3.5]"],
    ],
)
@pytest.mark.parametrize("policy", ["cell-dqn", "heuristic"])
@pytest.mark.filterwarnings("error")
def test_odd_networks_raise_nothing(policy, settings):
    batch = Run(small_city("duration_s=8m", *ALONE, f"es.policy={policy}", *settings), baseline=False)
    batch.finish()
    assert batch.problems() == []


def test_unmeasured_values_raise_nothing():
    node, rng = running_node(), np.random.default_rng(0)
    policy = CellDqn(node.info)
    for _ in range(20):
        node.step()
        report = node.report(policy.measurements)
        columns = {
            name: np.where(rng.random(column.shape) < 0.05, np.float32("nan"), column)
            if column.dtype.kind == "f"
            else column
            for name, column in report.columns.items()
        }
        order(node, policy.decide(replace(report, columns=columns)))
    assert not node.network.on.all()


@pytest.mark.parametrize("policy", ["cell-dqn", "optimal"])
def test_ues_that_stand_still_get_the_fewest_cards(policy):
    summary = Run(load_scenario("es-paper", [f"es.policy={policy}", "duration_s=200"])).finish()
    assert (summary["cells_off_final"], summary["outage_pct"]) == (7, 0)


def test_optimal_says_that_it_is_not_exact_where_ues_move():
    batch = Run(small_city("sites.count=3", "duration_s=4m", "es.policy=optimal", "vran.policy=legacy"))
    assert batch.finish()["cells_off_final"] > 0
    assert "HiGHS's bound is" in " ".join(batch.problems())


def test_the_twin_foresees_the_watts_that_a_sleep_saves():
    node = running_node("ues.speed_mps=0", "traffic.noise=0", "traffic.load=0.1")
    order(node, Controls().sleep(np.arange(0, 14, 2)))
    for _ in range(3):
        node.step()
    report, twin = node.report(CellDqn.measurements), Twin(Estimate(node.info), 6)
    outlook = twin.assess(twin.sample(report), node.network.on, measured_load(report)[0], 0, 0)
    before_w = node.network.period.radio_w.sum()
    order(node, Controls().sleep(3))
    for _ in range(3):
        node.step()
    assert before_w - node.network.period.radio_w.sum() == pytest.approx(outlook.gain_w(0)[3], abs=6)


def test_uplink_snr_is_learned_whatever_the_transmit_power():
    node = running_node("sites.tx_dbm=30")
    report, estimate = node.report(CellDqn.measurements), Estimate(node.info)
    for _ in range(5):
        estimate.learn(report)
    ue, column = np.nonzero(report[kpm.UE_NEIGHBOURS] == report[kpm.UE_CELL][:, None])
    snr_db = estimate.ul_snr_db(report[kpm.UE_CELL][ue], report[kpm.UE_RSRP][ue, column])
    assert snr_db == pytest.approx(node.network.period.ue_snr_db[ue], abs=0.1)


def test_starved_ues_are_those_that_the_scheduler_starves():
    rng = np.random.default_rng(0)
    need, cell = rng.exponential(0.12, 200), rng.integers(20, size=200)
    assert (_starved(need, cell) == (_round_robin(need, cell) < need)).all()
