from pathlib import Path

import pytest
import yaml

from leanric.errors import UserError
from leanric.study.batch import run
from tests.command import leanric
from tests.networks import small_city


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_writes_a_package_and_never_over_one():
    leanric("new", "night-owl")
    assert yaml.safe_load(Path("night-owl/values.yaml").read_text()) == {
        "xapps": [{"name": "night-owl", "image": "night-owl:dev"}]
    }
    policy = Path("night-owl/night_owl/policy.py")
    assert "class NightOwlPolicy(Policy)" in policy.read_text()
    policy.write_text("mine")
    with pytest.raises(UserError, match="not empty"):
        leanric("new", "night-owl")
    assert policy.read_text() == "mine"


@pytest.mark.parametrize("name", ["My App", "../up", "9lives", "a-", "ric", "idle", "json", "numpy", "class", "no"])
def test_a_name_that_would_break_later_is_refused(name):
    with pytest.raises(UserError, match="name"):
        leanric("new", name)
    assert list(Path().iterdir()) == []


def test_the_short_example_has_25_lines_and_saves_cpu():
    example = Path(__file__).parents[2] / "examples/headroom.py"
    summary = run(small_city("start_s=5h", "es.policy=none", f"vran.policy={example}:Headroom"))
    assert len(example.read_text().splitlines()) <= 25
    assert (summary["equal_service"], summary["cpu_saved_pct"] > 10) == (True, True)
