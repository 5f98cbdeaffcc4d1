"""Each back end against a mock of its API. tests/deploy runs them against the real ones."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest

from e2_node.quotas.docker_engine import DockerEngine
from e2_node.quotas.kubernetes_api import KubernetesApi
from e2_node.quotas.platform import LABEL, QuotaError
from leanric.e2.rc import Cause


def container(number, state="running"):
    networks = {"Networks": {"workers": {"IPAddress": f"address-{number}"}}}
    return {"Id": f"id-{number}", "Names": [f"/w-{number}"], "State": state, "NetworkSettings": networks}


@pytest.fixture
def engine(api, monkeypatch, tmp_path):
    def answer(method, path, body):
        if path.endswith("/version"):
            return 200, {"ApiVersion": "1.41"}
        if method == "GET":
            assert json.loads(parse_qs(urlsplit(path).query)["filters"][0]) == {"label": [f"{LABEL}=mine"]}
            return 200, engine.containers
        engine.updates.append((path.split("/")[3], body))
        return engine.reply

    monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{api(answer)}")
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"):
        monkeypatch.delenv(name, raising=False)
    engine = DockerEngine("mine", 10)
    engine.updates, engine.reply = [], (200, {"Warnings": None})
    engine.containers = [container(11, "exited"), container(10), container(9)]
    return engine


def test_docker_gets_a_cfs_quota_and_minus_one_to_lift_it(engine):
    engine.request_limit(0, 123)
    engine.request_limit(1, None)
    period = {"CpuPeriod": 100_000}
    assert engine.updates == [("id-9", {**period, "CpuQuota": 12_300}), ("id-10", {**period, "CpuQuota": -1})]
    assert engine.address(1)[0] == "address-10"


@pytest.mark.parametrize(
    ("cell", "reply", "why"),
    [
        (0, (409, {"message": "NanoCPUs has already been set"}), "Docker refuses: NanoCPUs has already been set"),
        (0, (200, {"Warnings": ["no CFS quota"]}), "Docker warns: no CFS quota"),
        (2, (200, {}), "w-11 is exited"),
        (3, (200, {}), "there are only 3"),
    ],
)
def test_what_docker_does_not_do_is_an_error(engine, cell, reply, why):
    engine.reply = reply
    with pytest.raises(QuotaError, match=why):
        engine.request_limit(cell, 100)


def test_removing_a_worker_moves_no_other_cell_and_its_successor_takes_its_place(engine):
    assert engine.address(0)[0] == "address-9"
    engine.containers = [container(10), container(9, "removing") | {"Names": []}]
    with pytest.raises(QuotaError, match="each cell needs a container"):
        engine.request_limit(0, 100)
    assert engine.address(1)[0] == "address-10"
    engine.containers = [container(10), container(12)]  # Compose numbers it after the highest
    assert [engine.address(cell)[0] for cell in (0, 1)] == ["address-12", "address-10"]


@pytest.fixture
def cluster(api, tmp_path):
    for name in ("namespace", "token"):
        (tmp_path / name).write_text("ran\n")
    return lambda answer, timeout_s=10: KubernetesApi("w", timeout_s, f"http://127.0.0.1:{api(answer)}", tmp_path)


def pod(group):
    conditions = [{"type": "Ready"}, {"type": "PodResizePending", "reason": "Infeasible", "message": "too large"}]
    status = {"phase": "Running", "podIP": "address", "conditions": conditions}
    return {"metadata": {"labels": {LABEL: group}}, "status": status}


def test_a_pod_is_resized_in_place_and_only_if_it_carries_the_label(cluster):
    patches = []

    def answer(method, path, body):
        patches.extend([(path, body)] * (method == "PATCH"))
        return 200, pod("w" if "w-0" in path else "another")

    platform = cluster(answer)
    platform.request_limit(0, 120)
    with pytest.raises(QuotaError, match="the pod w-1 is not labelled"):
        platform.request_limit(1, 120)
    resources = {"limits": {"cpu": "120m"}, "requests": {"cpu": "120m"}}
    patch = {"spec": {"containers": [{"name": "worker", "resources": resources}]}}
    assert patches == [("/api/v1/namespaces/ran/pods/w-0/resize", patch)]
    assert platform.obstacle(0) == "PodResizePending Infeasible too large"


def test_a_refusal_and_a_silence_of_kubernetes_have_their_causes(cluster):
    with pytest.raises(QuotaError, match="Kubernetes refuses: forbidden"):
        cluster(lambda *_: (403, {"message": "forbidden"})).request_limit(0, 100)
    with pytest.raises(QuotaError, match="Kubernetes refuses: 429 Too Many Requests"):
        cluster(lambda *_: (429, b"Too many requests, please try again later.\n")).request_limit(0, 100)
    late = threading.Event()
    with pytest.raises(QuotaError) as raised:
        cluster(lambda *_: (late.wait(30) and 200, {}), timeout_s=0.1).request_limit(0, 100)
    late.set()
    assert raised.value.cause == Cause.CONTROL_TIMER_EXPIRED


def test_many_cells_call_kubernetes_at_once_without_a_warning(cluster, caplog):
    together = threading.Barrier(16, timeout=30)
    platform = cluster(lambda *_: (together.wait(), (200, pod("w")))[1], timeout_s=60)
    with ThreadPoolExecutor(together.parties) as threads:
        assert {host for host, _ in threads.map(platform.address, range(together.parties))} == {"address"}
    assert not caplog.records
