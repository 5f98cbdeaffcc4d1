"""One training run and its folder: progress, checkpoints, curves and the exported model."""

import io
import json
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from pydantic_core import to_jsonable_python

from leanric.cli.display import progress_bar
from leanric.errors import UserError, describe_version
from leanric.results_folder import claim_folder
from leanric.scenario.schema import Scenario
from leanric.training import curves
from leanric.training.export import to_onnx
from leanric.xapp.model import Card

MODEL, CHECKPOINT, CURVES_CSV, CURVES_PNG = "model.onnx", "checkpoint.pt", "curves.csv", "curves.png"
CHECKPOINT_VERSION = 1
CHECKPOINT_EVERY_S = 30


class Stateful(Protocol):
    """Such as a module or an optimiser. The state may hold tensors and plain Python values, but no NumPy arrays."""

    def state_dict(self) -> Mapping[str, Any]: ...
    def load_state_dict(self, state: Any, /) -> Any: ...


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came, and the checkpoint has been written."""


class Session:
    """Seeds torch and `rng` from the scenario, and resumes if the folder holds the same run, unfinished."""

    def __init__(
        self, policy: str, scenario: Scenario, settings: Any, folder: Path, command: str = "", overwrite: bool = False
    ) -> None:
        self.policy, self.scenario, self.settings, self.folder = policy, scenario, settings, folder
        self.command = command
        self.rng = np.random.default_rng(scenario.seed)
        self.curves: list[dict[str, float]] = []
        self.card: Card | None = None
        """Set by `export`."""
        self._round = 0
        self._recipe = json.dumps(to_jsonable_python([policy, scenario, settings]), sort_keys=True)
        self._saved = None if overwrite else self._unfinished()
        torch.manual_seed(scenario.seed)
        # These networks are too small to gain from threads, and one thread makes a seed's result repeatable.
        torch.set_num_threads(1)

    @property
    def resumes_at(self) -> int:
        return int(self._saved["round"]) if self._saved else 0

    def rounds(self, total: int, **parts: Stateful) -> Iterator[int]:
        """Count from where the last run stopped up to `total`, once a session; a trainer with phases switches on it.

        `parts` are restored first, and saved between rounds with the random generators. Ctrl-C waits for the round's
        end, so keep rounds under a second or so.
        """
        claim_folder(self.folder, may_hold_files=True)
        self._restore(parts)
        due = time.monotonic() + CHECKPOINT_EVERY_S
        with progress_bar(f"Training {self.policy}", total) as show, _deferred_interrupt() as interrupted:
            while self._round < total:
                show(self._round)
                yield self._round
                self._round += 1
                stopping = interrupted()
                if stopping or time.monotonic() > due:
                    self._save(parts)
                    due = time.monotonic() + CHECKPOINT_EVERY_S
                if stopping:
                    raise Interrupted
        self._save(parts)  # scoring and export are still to come

    def record(self, **values: float) -> None:
        """Add a point to the curves, as in `record(reward=1.5, loss=0.2)`. Each name gets a panel."""
        self.curves.append({"round": self._round + 1, **{name: float(value) for name, value in values.items()}})

    def export(
        self,
        network: torch.nn.Module,
        inputs: Mapping[str, torch.Tensor],
        outputs: Sequence[str],
        *,
        score: Mapping[str, float],
        details: Mapping[str, Any] | None = None,
        free_axes: Mapping[str, Sequence[int]] | None = None,
    ) -> Path:
        """Write the model and the curves. `inputs` are examples, in the order that `forward` takes them.

        `free_axes` says which axes of which tensors take any size; by default, the first of each.
        """
        self.card = Card(
            kind=self.policy,
            command=self.command,
            seed=self.scenario.seed,
            score={**score},
            details={**(details or {})},
        )
        self._write(MODEL, to_onnx(network, inputs, outputs, self.card, free_axes))
        self._write(CURVES_CSV, curves.to_csv(self.curves))
        self._write(CURVES_PNG, curves.to_png(self.curves, f"{self.policy} on {self.scenario.name}"))
        (self.folder / CHECKPOINT).unlink(missing_ok=True)
        return self.folder / MODEL

    def _unfinished(self) -> dict[str, Any] | None:
        advice = "name another folder with --out, or replace it with --overwrite"
        path = self.folder / CHECKPOINT
        if not path.exists():
            for name in (MODEL, CURVES_CSV, CURVES_PNG):
                if (self.folder / name).exists():
                    raise UserError(f"{self.folder / name} exists; {advice}")
            return None
        try:
            saved: dict[str, Any] = torch.load(path, weights_only=True)
            version = saved["version"]
        except Exception:  # a damaged file fails in the zip reader, the unpickler or torch, each in its own way
            raise UserError(f"{path} is damaged, or is no checkpoint; {advice}") from None
        if version != CHECKPOINT_VERSION:
            raise UserError(f"{path} has {describe_version(version, CHECKPOINT_VERSION)}; or {advice}")
        if saved.get("recipe") != self._recipe:
            raise UserError(f"{path} is of another run ({saved.get('command')}); {advice}")
        return saved

    def _restore(self, parts: Mapping[str, Stateful]) -> None:
        if self._saved:
            self._round, self.curves = self._saved["round"], self._saved["curves"]
            self.rng.bit_generator.state = json.loads(self._saved["numpy_rng"])
            torch.set_rng_state(self._saved["torch_rng"])
            for name, part in parts.items():
                part.load_state_dict(self._saved["parts"].pop(name))

    def _save(self, parts: Mapping[str, Stateful]) -> None:
        state = {
            "version": CHECKPOINT_VERSION,
            "recipe": self._recipe,
            "command": self.command,
            "round": self._round,
            "curves": self.curves,
            "numpy_rng": json.dumps(self.rng.bit_generator.state),
            "torch_rng": torch.get_rng_state(),
            "parts": {name: part.state_dict() for name, part in parts.items()},
        }
        content = io.BytesIO()
        torch.save(state, content)
        self._write(CHECKPOINT, content.getbuffer())
        self._write(CURVES_CSV, curves.to_csv(self.curves))

    def _write(self, name: str, content: bytes | memoryview) -> None:
        """A crash or a full disk leaves the last whole file in place."""
        partial = self.folder / f".{name}.partial"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(content)
            partial.replace(self.folder / name)
        except OSError as error:
            raise UserError(f"cannot write {self.folder / name}: {error.strerror}") from None


@contextmanager
def _deferred_interrupt() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether SIGINT or SIGTERM has come. A second one acts at once."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if on_main_thread}
    came: list[int] = []

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def note(number: int, _frame: object) -> None:
        came.append(number)
        restore()

    for number in before:
        signal.signal(number, note)
    try:
        yield lambda: bool(came)
    finally:
        restore()
