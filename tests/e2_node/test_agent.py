import numpy as np
import pytest

from e2_node import agent
from leanric.e2 import codec, kpm, messages
from leanric.e2.rc import Controls
from tests.bus import Bus
from tests.networks import running_node


def test_losing_the_ric_returns_every_cell_to_the_safe_state():
    bus = Bus()
    bus.control("a", bus.join("a"), Controls().sleep(0))
    bus.control("b", bus.join("b"), Controls().set_cpu_share(1, 0.5).set_max_mcs(1, 9))
    network = bus.node.network
    assert (network.on[0], network.quota_cores[1], network.max_mcs[1]) == (False, 0.5, 9)
    bus.agent.receive(*messages.decode(messages.RESET))
    assert network.on.all()
    assert np.isnan([network.quota_cores, network.max_mcs]).all()


def test_latency_is_observed_once_for_each_report_answered():
    bus = Bus()
    lease = bus.join("app")
    bus.control("app", lease, Controls())
    bus.control("app", lease, Controls())
    assert bus.node_counts.registry.get_sample_value("leanric_loop_latency_seconds_count", {"xapp": "app"}) == 1


def test_a_report_too_large_for_the_bus_is_named_and_the_others_go(monkeypatch):
    bus = Bus()
    bus.join("greedy", measurements=kpm.MEASUREMENTS, paced=False)
    bus.join("modest", paced=False)
    monkeypatch.setattr(messages, "MAX_FRAME_BYTES", 1000)
    bus.step()
    assert (len(bus.take("greedy", "indication")), len(bus.take("modest", "indication"))) == (1, 2)
    assert bus.registry.nodes["node-0"].last_error.startswith("a report for greedy takes")


@pytest.mark.parametrize(("count", "rows"), [(0, []), (10, range(10)), (11, range(0, 11, 2)), (95, range(0, 95, 10))])
def test_a_survey_samples_the_ues_from_first_to_last(monkeypatch, count, rows):
    monkeypatch.setattr(agent, "SURVEYED_UES", 10)
    bus = Bus(running_node(f"ues.count={count}"))
    bus.agent.send_survey()
    bus.settle()
    surveyed = codec.Columns(messages.decode(bus.registry.news["node-0"]["survey"])[1].node_survey.ues)
    for name in (kpm.UE_X, kpm.UE_Y, kpm.UE_CELL):
        assert surveyed[name].tolist() == bus.node.report([name])[name][list(rows)].tolist()
