"""A link against a real RIC, with CURVE."""

import time
from contextlib import ExitStack, closing

import pytest

from leanric.e2 import messages
from leanric.e2.keys import make_keys
from leanric.e2.link import Link
from leanric.service.metrics import Counts
from tests.stacks import LiveStack, eventually

SILENCE_S = 2


@pytest.fixture(scope="module")
def ric(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ric")
    with LiveStack(folder, keys_dir=folder / "keys", silence_s=SILENCE_S) as stack:
        stack.start("ric")
        eventually(lambda: stack.get("health/ready"))
        yield stack


@pytest.fixture
def connect(ric):
    def xapp(name, role, keys):
        setup = messages.encode("xapp_setup_request", version=1, name=name)
        return links.enter_context(closing(Link(ric.bus_address, role, keys, setup, 60, Counts({}))))

    with ExitStack() as links:
        yield xapp


def test_heartbeats_go_on_while_the_owner_is_busy(ric, connect):
    link = connect("busy", "xapp", ric.state_dir / "keys")
    eventually(lambda: link.receive() or link.is_set_up)
    time.sleep(SILENCE_S + 1.5)
    assert ric.state("busy") == "running"


def test_the_other_roles_key_is_refused(ric, connect, caplog):
    link = connect("wrong-role", "node", ric.state_dir / "keys")
    eventually(lambda: link.receive() or "this key is not the xapp role's" in caplog.text)
    assert ric.state("wrong-role") is None


@pytest.mark.parametrize("key", ["none", "unknown"])
def test_a_peer_without_a_known_key_is_hung_up_on(ric, connect, tmp_path, key):
    make_keys(tmp_path)
    (tmp_path / "xapp" / "ric.pub").write_text((ric.state_dir / "keys" / "xapp" / "ric.pub").read_text())
    before = ric.metric("ric", "leanric_hang_ups_total")
    link = connect("stranger", "xapp", tmp_path if key == "unknown" else None)
    patience = time.monotonic() + 1
    eventually(
        lambda: link.receive() or (time.monotonic() > patience and ric.metric("ric", "leanric_hang_ups_total") > before)
    )
    assert not link.is_set_up
    assert ric.state("stranger") is None
