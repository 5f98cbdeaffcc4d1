import json

import pytest

from leanric.errors import UserError
from leanric.scenario.load import load_scenario
from leanric.study.batch import Run, run
from leanric.study.over_bus import run_over_bus
from leanric.xapp.catalogue import find_xapp
from tests.command import leanric
from tests.networks import small_city
from tests.policy_files import policy_file
from tests.stacks import eventually


def with_es(policy):
    return small_city(f"es.policy={policy}", "vran.policy=legacy", "duration_s=2m")


def test_a_file_gives_the_same_numbers_here_and_over_the_bus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policy_file(tmp_path)
    summary = run(with_es("my.py:Mine"))
    assert summary["cells_off_final"] == 2
    assert summary == run_over_bus(with_es("my.py:Mine")) == run(with_es("my.py"))


def test_it_may_print_and_import_the_files_beside_it(tmp_path):
    (tmp_path / "my_choices.py").write_text("CELLS = [1]")
    policy = policy_file(tmp_path, "import my_choices; print('hello'); return Controls().sleep(my_choices.CELLS)")
    result = leanric("run", "--es", policy, "--vran", "legacy", "--duration", "1m", "--set", "sites.count=4", "--json")
    assert json.loads(result.stdout)["cells_off_final"] == 1
    assert "hello" in result.stderr


def test_a_scenario_finds_the_file_beside_itself(tmp_path):
    policy_file(tmp_path)
    (tmp_path / "town.yaml").write_text("es: {policy: 'my.py:Mine'}")
    assert load_scenario(str(tmp_path / "town.yaml")).es.policy == f"{tmp_path}/my.py:Mine"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return (", r"cannot load my.py: SyntaxError: .* \(my.py, line 6\)"),
        ("pass\nimport absent", r"cannot load my.py: ModuleNotFoundError: .*'absent' \(my.py, line 7\)"),
        ("pass\nraise SystemExit(2)", r"cannot load my.py: SystemExit: 2 \(my.py, line 7\)"),
        ("pass\n    def __init__(self, *_): 1 / 0", r"failed in __init__: ZeroDivisionError: .* \(my.py, line 7\)"),
        ("pass\n    measurements = (kpm.ASLEEP)", "must be a tuple"),
        ("pass\nclass Mine(Policy): pass", "must define decide"),
        ("pass\nOther = Mine; del Mine", "no policy 'Mine'; it defines Other"),
        ("return np.zeros(2) + np.zeros(3)", r"6 of 6 reports, so there is no result: ValueError: .*my.py, line 6\)"),
        ("pass\n    class Settings: level = 1", "must be a subclass of leanric.xapp.PolicySettings"),
        ("pass\n    def __init__(self, *_): pass", r"must call super\(\).__init__"),
        ("raise SystemExit", r"the policy called exit\(\) \(my.py, line 6\)"),
        ("Controls()", "decide must return Controls, not NoneType"),
        ("report[kpm.PRB_DL]", r"RRU.PrbTotDl is not among the policy's measurements.* \(my.py, line 6\)"),
        ("return Controls().sleep(report[kpm.ASLEEP] == 0)", r"pass np.flatnonzero\(mask\) \(my.py, line 6\)"),
    ],
)
def test_a_mistake_in_the_file_is_named_in_one_line(tmp_path, body, message):
    with pytest.raises(UserError, match=message) as caught:
        run(with_es(policy_file(tmp_path, body)))
    assert "\n" not in str(caught.value)


def test_a_policy_that_always_raises_ends_the_run_early(tmp_path):
    batch = Run(small_city(f"es.policy={policy_file(tmp_path, '1 / 0')}", "vran.policy=legacy", "duration_s=24h"))
    with pytest.raises(UserError, match="raised on 100 of 100 reports"):
        batch.finish()


def test_a_policy_that_always_raises_has_no_result_over_the_bus_either(tmp_path):
    with pytest.raises(UserError, match=r"6 of 6 reports, so there is no result.*my.py, line 6"):
        run_over_bus(with_es(policy_file(tmp_path, "1 / 0")))


def test_only_the_file_that_the_process_was_given_is_ever_loaded(tmp_path, new_stack):
    mark = tmp_path / "ran"
    given, other = policy_file(tmp_path), policy_file(tmp_path, f"pass\nopen({str(mark)!r}, 'w')", "other.py")
    with pytest.raises(UserError, match="has no policy"):
        find_xapp("es-xapp").including(given).policy_class(other)
    stack = new_stack(with_es(given), speed=40)
    stack.start("ric", "e2-node", "es-xapp")
    eventually(lambda: stack.asleep() == 2)
    assert stack.call("PATCH", "xapps/es-xapp/config", json={"policy": other}).status_code == 422
    assert not mark.exists()
    for policy, asleep in (("none", 0), (given, 2)):
        assert stack.call("PATCH", "xapps/es-xapp/config", json={"policy": policy}).status_code == 200
        eventually(lambda asleep=asleep: stack.asleep() == asleep)
