import os
import subprocess
from pathlib import Path

import pytest

from tests.deploy import quotas
from tests.stacks import eventually


def docker(*arguments):
    return subprocess.check_output(["docker", *arguments], text=True, timeout=120).strip()


@pytest.fixture(scope="module")
def compose(composed):
    host = os.environ.get("DOCKER_HOST") or docker("context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
    if not host.startswith("unix://"):
        pytest.skip("real quotas need the engine's socket on this host")
    socket = Path(host.removeprefix("unix://"))
    variables = {"LEANRIC_DOCKER_SOCKET": str(socket), "LEANRIC_DOCKER_GID": str(socket.stat().st_gid)}
    variables |= {"LEANRIC_FILES": str(quotas.FILES), "LEANRIC_VRAN": quotas.POLICY, "LEANRIC_WORKER_PLAY_S": "1"}
    with composed("deploy/real-quotas.yml", **variables) as stack:
        stack("up", "--wait")
        yield stack


def quotas_us(compose):
    return [
        docker("exec", each, "sh", "-c", quotas.READ_QUOTA_US).split()[0]
        for each in compose("ps", "-q", "worker").split()
    ]


def test_limits_follow_the_shares_and_a_small_one_misses_deadlines(compose, ric):
    def metric(name):
        return float(compose.shell("e2-node", quotas.read_counter(name)))

    quotas.check_that_limits_follow_and_bite(ric, lambda: quotas_us(compose), metric)
    assert compose.inspect("ric")["HostConfig"]["CpuQuota"] == 0


def test_a_stopped_worker_fails_its_control_and_gets_its_limit_once_it_is_back(compose, ric):
    worker = f"{compose.name}-worker-2"
    docker("stop", worker)
    outcomes = quotas.hold(ric, 0.44)
    assert outcomes[0]["outcome"] == "applied"
    assert (outcomes[1]["cause"], outcomes[1]["detail"]) == ("control-failed-to-execute", f"{worker} is exited")
    docker("start", worker)
    eventually(lambda: quotas_us(compose) == ["11000"] * 2)


def test_the_node_restores_the_limits_when_it_stops(compose, ric):
    quotas.configure(ric, policy="adaptive")
    eventually(lambda: ric.get("controls?limit=1")["controls"][0]["reason"] and min(quotas_us(compose)).isdigit())
    compose("stop", "e2-node")
    assert compose.inspect("e2-node")["State"]["ExitCode"] == 0
    assert set(quotas_us(compose)) <= {"max", "-1"}
