import pytest

from tests.linked_ric import all_awake, both_xapps_act
from tests.stacks import eventually

SERVICES = ("ric", "e2-node", "es-xapp", "vran-xapp")


def test_the_loop_closes(compose, ric):
    assert [compose.inspect(name)["State"]["Health"]["Status"] for name in SERVICES] == ["healthy"] * 4
    ric.wait_for_cells(both_xapps_act)
    assert ric.get("summary")["energy_saved_pct"] > 0
    assert b"dashboard/main.js" in ric.file("")


def test_only_the_http_port_is_published_and_only_on_loopback(compose):
    ports = [compose.inspect(name)["NetworkSettings"]["Ports"] for name in SERVICES]
    published = [binding for each in ports for bindings in each.values() for binding in bindings or ()]
    assert published == [{"HostIp": "127.0.0.1", "HostPort": str(compose.port)}]


def test_stopping_an_xapp_needs_the_token_which_is_in_no_log(compose, ric):
    assert ric.post("xapps/es-xapp/stop", with_token=False) == 401
    assert ric.post("xapps/es-xapp/stop") == 200
    ric.wait_for_cells(all_awake)
    assert ric.post("xapps/es-xapp/start") == 200
    ric.wait_for_cells(both_xapps_act)
    assert ric.token not in compose("logs")


@pytest.mark.parametrize(("service", "role"), [("e2-node", "node"), ("es-xapp", "xapp"), ("vran-xapp", "xapp")])
def test_a_peer_holds_its_own_keys_and_nothing_else(compose, service, role):
    files = compose.shell(service, "cd /var/lib/leanric; find . -type f").split()
    assert sorted(files) == [f"./keys/{role}/ric.pub", f"./keys/{role}/secret.key"]


@pytest.mark.parametrize("service", SERVICES)
def test_a_crashed_service_comes_back_and_the_loop_resumes(compose, ric, service):
    before = compose.inspect(service)["RestartCount"]
    # `docker kill` counts as a deliberate stop, so kill the service from inside: it is the first child of init.
    compose("exec", "--detach", service, "sh", "-c", "kill -9 $(cut -d' ' -f1 /proc/1/task/1/children)")
    eventually(lambda: compose.inspect(service)["RestartCount"] > before)
    eventually(lambda: compose.inspect(service)["State"]["Health"]["Status"] == "healthy")
    # Old figures could pass for a working loop, so make it act anew.
    eventually(lambda: [xapp["nodes"] for xapp in ric.get("xapps")] == [["node-0"]] * 2)
    assert ric.post("xapps/es-xapp/stop") == 200
    ric.wait_for_cells(all_awake)
    assert ric.post("xapps/es-xapp/start") == 200
    ric.wait_for_cells(both_xapps_act)


def test_services_stop_cleanly_and_the_token_and_settings_outlive_them(compose, ric):
    assert ric.post("xapps/vran-xapp/stop") == 200
    compose("stop")
    assert [compose.inspect(name)["State"]["ExitCode"] for name in SERVICES] == [0] * 4
    compose("down")
    compose("up", "--wait")
    assert ric.get("xapps/vran-xapp")["state"] == "stopped"
    assert ric.post("xapps/vran-xapp/start") == 200
    ric.wait_for_cells(both_xapps_act)
