import signal

import numpy as np
import pytest
import torch
from pydantic.dataclasses import dataclass

from leanric.errors import UserError
from leanric.scenario.load import load_scenario
from leanric.training import Interrupted, Session, Trainer
from leanric.xapp.model import Model


def fit(folder, interrupt_at=None, seed=0, overwrite=False):
    session = Session("line", load_scenario("es-paper", seed=seed), {"rate": 0.1}, folder, "the command", overwrite)
    line = torch.nn.Linear(2, 1)
    optimiser = torch.optim.Adam(line.parameters(), 0.1)
    for round_ in session.rounds(8, line=line, optimiser=optimiser):
        if round_ == interrupt_at:
            signal.raise_signal(signal.SIGINT)
        x = torch.randn(4, 2) + session.rng.random()
        loss = (line(x) - 1).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        session.record(loss=loss.item())
    session.export(line, {"x": x}, ["y"], score={"loss": loss.item()})
    return line


def test_an_interrupted_run_resumes_to_the_same_files(tmp_path):
    fit(tmp_path / "whole")
    with pytest.raises(Interrupted):
        fit(tmp_path / "parts", interrupt_at=3)
    assert (tmp_path / "parts/curves.csv").read_text().count("\n") == 5
    fit(tmp_path / "parts", interrupt_at=1)  # past that round already
    assert sorted(path.name for path in (tmp_path / "parts").iterdir()) == ["curves.csv", "curves.png", "model.onnx"]
    for name in ("model.onnx", "curves.csv"):
        assert (tmp_path / "parts" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_the_export_computes_what_the_network_does_and_is_replaced_only_on_request(tmp_path):
    line = fit(tmp_path)
    with pytest.raises(UserError, match=r"model\.onnx exists.*--overwrite"):
        fit(tmp_path, seed=1)
    model = Model(tmp_path / "model.onnx", "line", {"x": (None, 2)}, {"y": (None, 1)})
    x = torch.randn(7, 2)
    np.testing.assert_allclose(model(x=x.numpy())[0], line(x).detach(), atol=1e-6)
    assert (model.card.command, model.card.seed) == ("the command", 0)
    fit(tmp_path, seed=1, overwrite=True)
    assert Model(tmp_path / "model.onnx", "line").card.seed == 1


def test_a_checkpoint_of_another_run_or_a_damaged_one_is_kept_and_named(tmp_path):
    with pytest.raises(Interrupted):
        fit(tmp_path, interrupt_at=0)
    with pytest.raises(UserError, match=r"another run \(the command\)"):
        fit(tmp_path, seed=1)
    checkpoint = tmp_path / "checkpoint.pt"
    torch.save({"version": 2}, checkpoint)
    with pytest.raises(UserError, match=r"version=2, .* newer leanric"):
        fit(tmp_path)
    checkpoint.write_bytes(checkpoint.read_bytes()[:500])
    with pytest.raises(UserError, match="is damaged"):
        fit(tmp_path)
    assert checkpoint.stat().st_size == 500


def test_a_mistyped_hyperparameter_gets_the_right_name():
    @dataclass(config={"extra": "forbid"})
    class Hyperparameters:
        episodes: int = 1

    class Mine(Trainer):
        Settings = Hyperparameters

    with pytest.raises(UserError, match=r"unknown key train.episode \(did you mean train.episodes\?\)"):
        Mine.settings({"episode": 3})
