import runpy
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3 import PPO

from leanric.errors import UserError
from leanric.gym import CellSleepEnv, VranEnv, export
from leanric.scenario.load import load_scenario
from leanric.study.batch import run
from tests.networks import small_city
from tests.stacks import eventually

SMALL = ["sites.count=4", "duration_s=10m", "start_s=9h", "es.policy=idle", "vran.policy=legacy"]
EXAMPLE = Path(__file__).parents[2] / "examples/train_sb3.py"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "scenario", "settings"),
    [
        ("CellSleep", "city", SMALL),
        ("CellSleep", "es-hard", []),
        ("Vran", "city", [*SMALL, "ues.count=0"]),
        ("Vran", "vrain-testbed", []),
    ],
)
def test_gymnasiums_checks_pass(name, scenario, settings):
    check_env(gymnasium.make(f"leanric/{name}-v0", scenario=scenario, settings=settings, episode="5m").unwrapped)


@pytest.mark.parametrize(("environment", "key"), [(CellSleepEnv, "es"), (VranEnv, "vran")])
def test_an_exported_agent_does_exactly_what_it_did_in_the_environment(environment, key, tmp_path):
    env = environment("city", SMALL)
    agent = PPO("MlpPolicy", env, n_steps=64, seed=1)
    export(agent, env, tmp_path / "agent.onnx")
    observation, _ = env.reset(options={"seed": 3})
    truncated = False
    while not truncated:
        observation, _, _, truncated, info = env.step(agent.predict(observation, deterministic=True)[0])
    deployed = [*SMALL, f"{key}.policy=gym", f"{key}.model={tmp_path / 'agent.onnx'}"]
    summary = run(load_scenario("city", deployed, seed=3))
    assert summary.pop("baseline") == info["summary"].pop("baseline")
    # A batch run also applies the answer to its last report.
    counts = dict.fromkeys(("switches", "handovers"), 0)
    assert summary | counts == pytest.approx(info["summary"] | counts, rel=1e-5)
    assert summary["energy_saved_pct"] != 0

    with pytest.raises(UserError, match=r"takes observation\[1, 8, \d+\], and here it must be observation\[1, 10"):
        run(load_scenario("city", [*deployed, "sites.count=5"]))
    with pytest.raises(UserError, match="File exists"):
        export(agent, env, tmp_path / "agent.onnx")


def test_the_reward_pays_for_energy_and_charges_for_service():
    def reward(load, asleep):
        env = CellSleepEnv("city", [*SMALL, f"traffic.load={load}"])
        env.reset(seed=0)
        return env.step(np.array(asleep * 4))[1]

    assert reward(0.5, [0, 1]) < reward(0.5, [0, 0]) == 0 < reward(0.03, [0, 1])


def test_shares_never_exceed_the_pool_and_a_bad_action_is_refused():
    env = VranEnv("city", [*SMALL, "es.policy=none"])
    env.reset(seed=0)
    observation, *_ = env.step(np.ones(16))
    shares = observation[:, env.spaces.features.index("cpu_share")] * env.spaces.most_cores
    assert shares == pytest.approx(np.full(8, env.spaces.node.pool_cores / 8))
    for action in (np.ones(15), np.full(16, np.nan)):
        with pytest.raises(ValueError, match="16 finite numbers"):
            env.step(action)


def test_the_example_trains_an_agent_that_beats_idle_and_runs_live(tmp_path, monkeypatch, new_stack):
    model = tmp_path / "sleep.onnx"
    monkeypatch.setattr(sys, "argv", ["train_sb3.py", str(model), "--steps", "6000"])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    agent, night = ["es.policy=gym", f"es.model={model}"], ["sites.count=9", "start_s=5h", "vran.policy=legacy"]
    learned, idle = run(small_city(*night, *agent)), run(small_city(*night, "es.policy=idle"))
    assert learned["equal_service"]
    assert learned["energy_saved_pct"] > idle["energy_saved_pct"] + 5

    stack = new_stack(small_city("traffic.load=0.05", *agent))
    stack.start("ric", "e2-node", "es-xapp")
    eventually(stack.asleep)
    assert (stack.get("xapps/es-xapp")["policy"], stack.get("xapps/es-xapp")["errors"]) == ("gym", 0)
