"""Trains PPO to sleep cells, and exports it for the policy `gym`. It needs: pip install stable-baselines3 onnx

python examples/train_sb3.py sleep.onnx
leanric compare city --es idle,gym@model=sleep.onnx --vran legacy
leanric up --es gym --set es.model=sleep.onnx
"""

import argparse
from pathlib import Path

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import nn

import leanric.gym
from leanric.xapp.spaces import SleepSpaces

WIDTH = 32
UPPER = SleepSpaces.features.index("upper_carrier")


class PerCell(nn.Module):
    """One small network scores every cell, so each step teaches it many times, and it fits a network of any size."""

    latent_dim_pi, latent_dim_vf = 1, WIDTH

    def __init__(self, features):
        super().__init__()
        self.actor = nn.Sequential(nn.Linear(features, WIDTH), nn.Tanh(), nn.Linear(WIDTH, 1))
        self.critic = nn.Sequential(nn.Linear(features, WIDTH), nn.Tanh(), nn.Linear(WIDTH, WIDTH), nn.Tanh())
        nn.init.constant_(self.actor[-1].bias, -1.5)  # start with most cells awake

    def forward(self, cells):
        return self.forward_actor(cells), self.forward_critic(cells)

    def forward_actor(self, cells):
        """[batch, cells]: the log odds of being asleep. A site's lowest carrier stays on, for coverage."""
        return torch.where(cells[..., UPPER] > 0, self.actor(4 * cells - 1)[..., 0], -20.0)

    def forward_critic(self, cells):
        return self.critic(4 * cells - 1).mean(dim=1)


class PerCellPolicy(ActorCriticPolicy):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options, ortho_init=False)
        self.action_net = nn.Identity()

    def _build_mlp_extractor(self):
        self.features_extractor.flatten = nn.Identity()  # keep a row for each cell
        self.mlp_extractor = PerCell(self.observation_space.shape[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path, help="the ONNX file to write")
    parser.add_argument("--steps", type=int, default=25_000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.model.exists():
        parser.error(f"{given.model} exists; name another file")

    torch.set_num_threads(1)
    options = {"scenario": "city", "settings": ["sites.count=7", "vran.policy=legacy"], "episode": "1h"}
    envs = make_vec_env(leanric.gym.CellSleepEnv, n_envs=16, seed=given.seed, env_kwargs=options)
    # A switch pays off within a few periods, so the agent need not look far ahead.
    tuning = {"n_steps": 16, "batch_size": 128, "n_epochs": 4, "gamma": 0.8, "gae_lambda": 0.6, "learning_rate": 1e-2}
    agent = PPO(PerCellPolicy, envs, seed=given.seed, verbose=1, **tuning)
    agent.learn(given.steps, log_interval=20)
    leanric.gym.export(agent, envs.envs[0], given.model, any_size=True, seed=given.seed)
    print(f"Wrote {given.model}")


if __name__ == "__main__":
    main()
