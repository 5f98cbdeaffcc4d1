import json

import pytest
from typer.testing import CliRunner

from leanric.cli.main import app
from leanric.errors import UserError


@pytest.fixture
def plan(tmp_path):
    def plan(content, *options):
        path = tmp_path / "snapshot.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return CliRunner().invoke(app, ["plan", str(path), *options], catch_exceptions=False)

    return plan


@pytest.mark.parametrize("options", [[], ["--policy", "optimal"]])
def test_one_cell_that_reaches_everyone_is_enough(plan, options):
    answer = json.loads(plan({"rss_dbm": [[-60, -95, None], [-99, -90, -60]]}, *options).stdout)
    assert answer.pop("seconds") > 0
    assert answer == {"on": [False, True, False], "serving": [1, 1]}


def test_a_ue_that_no_cell_reaches_gets_null(plan):
    result = plan("\ufeff" + json.dumps({"rss_dbm": [[-120, -120], [-70, -120]]}))
    assert json.loads(result.stdout)["serving"] == [None, 0]
    assert "No cell reaches 1 of the 2 UEs" in result.stderr


def test_too_many_ues_fill_every_cell(plan):
    result = plan({"rss_dbm": [[-70, -80]] * 7, "max_ues_per_cell": 2})
    assert sorted(json.loads(result.stdout)["serving"], key=str) == [0, 0, 1, 1, None, None, None]
    assert "no room for 3 of the 7 UEs" in result.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"rss_dbm": [[-70, -80], [-70]]}, "row 1 has 1 values and row 0 has 2"),
        ({"rss_dbm": []}, "rss_dbm is empty"),
        ({"rss_dbm": [[]]}, "rss_dbm is empty"),
        ({}, "rss_dbm: Field required"),
        ("", "Invalid JSON"),
        ("[[-70]]", "should be an object"),
        ({"rss_dbm": [[-70, "strong"]]}, "rss_dbm.0.1='strong'"),
        ({"rss_dbm": [[-70]], "max_ues_per_cell": 0}, "max_ues_per_cell=0"),
        ({"rss_dbm": [[-70]], "min_rss": -90}, "unknown key min_rss"),
    ],
)
def test_a_bad_snapshot_is_refused_with_the_cause(plan, content, message):
    with pytest.raises(UserError, match=message):
        plan(content)


def test_an_unknown_policy_is_refused_with_the_known_ones(plan):
    with pytest.raises(UserError, match="those are greedy, cell-dqn, optimal"):
        plan({"rss_dbm": [[-70]]}, "--policy", "best")
