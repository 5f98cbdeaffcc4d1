import shutil

import pytest
import zmq

from leanric.e2.keys import make_keys, read_keys
from leanric.errors import UserError


def test_keys_are_made_once_and_each_role_holds_only_its_own_secret(tmp_path):
    assert read_keys(tmp_path, "xapp") is None
    ric = make_keys(tmp_path)
    assert make_keys(tmp_path) == ric
    for role in ("node", "xapp"):
        keys = read_keys(tmp_path, role)
        assert ric.roles[zmq.curve_public(keys.secret).decode()] == role
        assert keys.ric_public == zmq.curve_public(ric.secret)
        assert {path.name: path.stat().st_mode & 0o777 for path in (tmp_path / role).iterdir()} == {
            "secret.key": 0o600,
            "ric.pub": 0o600,
        }


def test_a_lost_folder_is_made_good_without_changing_the_other_secrets(tmp_path):
    make_keys(tmp_path)
    secret = read_keys(tmp_path, "node").secret
    shutil.rmtree(tmp_path / "ric")
    ric = make_keys(tmp_path)
    keys = read_keys(tmp_path, "node")
    assert (keys.secret, keys.ric_public) == (secret, zmq.curve_public(ric.secret))


def test_the_ric_needs_only_its_own_folder(tmp_path):
    ric = make_keys(tmp_path)
    shutil.rmtree(tmp_path / "node")
    assert make_keys(tmp_path) == ric
    assert not (tmp_path / "node").exists()


@pytest.mark.parametrize("text", ["short", "~" * 40, "é" * 40, "#" * 40])
def test_a_damaged_key_is_named(tmp_path, text):
    make_keys(tmp_path)
    (tmp_path / "xapp" / "secret.key").write_text(text)
    with pytest.raises(UserError, match=r"xapp/secret\.key does not hold a CURVE key"):
        read_keys(tmp_path, "xapp")
