import pytest

from es_xapp.paper import experiments, reproduce, score
from es_xapp.paper.hyperparameters import Hyperparameters
from leanric.errors import UserError


def test_a_small_reproduction_writes_its_figures_and_tables(tmp_path, monkeypatch):
    for module in (score, experiments, reproduce):
        monkeypatch.setattr(module, "PUBLISHED_SEEDS", range(1, 3))
    monkeypatch.setattr(reproduce, "UE_COUNTS", (50,))
    monkeypatch.setattr("es_xapp.paper.trainer.held_out", score.published)
    monkeypatch.setattr("leanric.training.curves.to_png", lambda *_: b"")
    monkeypatch.setattr(experiments.Dqn2Trainer, "settings", lambda *_: Hyperparameters(episodes=32, environments=8))
    reproduce.reproduce(tmp_path, seeds=2)
    tables = (tmp_path / "results.md").read_text()
    assert "| optimum | 7.00 ± 0.00 |  |" in tables
    assert tables.count("Positions in") == 1
    assert (tmp_path / "layouts.csv").read_text().count("\n") == 1 + 2 * 7 * 2
    assert len(list(tmp_path.glob("figure-[345].p*"))) == 6


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "results.md").write_text("mine")
    with pytest.raises(UserError, match="not empty"):
        reproduce.reproduce(tmp_path)
