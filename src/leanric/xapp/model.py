"""Trained models: one ONNX file each, with a card that says what it is and how it was made."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from leanric.arrays import Array
from leanric.errors import UserError, describe_invalid

CARD_KEY = "leanric.card"
MAX_BYTES = 64 << 20

Shapes = Mapping[str, tuple[int | None, ...]]
"""Each tensor's name and shape. None stands for an axis that must take any size."""

# A tensor kept in another file names it under the key "location". The byte before it ends protobuf's length prefix.
_EXTERNAL_DATA = re.compile(rb"[\x00\x08]location")


class Card(BaseModel):
    """Kept as JSON in the ONNX metadata."""

    version: Literal[1] = 1
    kind: str
    """The policy that the model is for."""
    command: str
    seed: int
    score: dict[str, float] = {}
    """On data that training never saw."""
    details: dict[str, Any] = {}
    """Whatever else its policy must know, such as the number of UEs."""


class Model:
    """Runs on one thread. `inputs` and `outputs`, if given, are what the file must have: see `require`."""

    def __init__(
        self, path: Path | str, kind: str, inputs: Shapes | None = None, outputs: Shapes | None = None
    ) -> None:
        self.path = Path(path).expanduser()
        self._session = self._open(self._read())
        self.card = self._card()
        if self.card.kind != kind:
            raise self.misfit(f"is for the policy {self.card.kind!r:.60}, not {kind!r}")
        self.require(inputs, outputs)

    def __call__(self, **inputs: Array) -> list[Array]:
        """The outputs, in the order of export. Inputs are float32."""
        outputs: list[Array] = self._session.run(None, inputs)
        return outputs

    def require(self, inputs: Shapes | None = None, outputs: Shapes | None = None) -> None:
        """Refuse a model whose float32 tensors are not exactly these."""
        for verb, wanted, tensors in (
            ("takes", inputs, self._session.get_inputs()),
            ("gives", outputs, self._session.get_outputs()),
        ):
            if wanted is None:
                continue
            found = {t.name: tuple(size if isinstance(size, int) else None for size in t.shape) for t in tensors}
            if found.keys() != wanted.keys() or not all(_fits(found[name], wanted[name]) for name in wanted):
                raise self.misfit(f"{verb} {_describe(found):.200}, and here it must be {_describe(wanted)}")
            if any(tensor.type != "tensor(float)" for tensor in tensors):
                raise self.misfit(f"{verb} tensors that are not float32")

    def misfit(self, reason: str) -> UserError:
        return UserError(f"the model {self.path} {reason}")

    def _read(self) -> bytes:
        try:
            if not self.path.is_file():
                raise UserError(f"no model file {self.path}")
            if self.path.stat().st_size > MAX_BYTES:
                raise self.misfit(f"is larger than a model may be ({MAX_BYTES >> 20} MiB)")
            content = self.path.read_bytes()
        except OSError as error:
            raise self.misfit(f"cannot be read: {error.strerror}") from None
        if _EXTERNAL_DATA.search(content):
            raise self.misfit("keeps its weights in another file; export it as one file")
        return content

    def _open(self, content: bytes) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its errors come as exceptions too
        try:
            return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=False)
        except Exception as error:  # its exceptions share no base class
            cause = " ".join(str(error).split(" : ")[-1].split())
            raise self.misfit(f"is truncated, damaged or not an ONNX file ({cause:.200})") from None

    def _card(self) -> Card:
        text = self._session.get_modelmeta().custom_metadata_map.get(CARD_KEY)
        if text is None:
            raise self.misfit("has no card: it is truncated, or `leanric train` did not make it")
        try:
            return Card.model_validate_json(text)
        except ValidationError as error:
            raise self.misfit(f"has a card that this version cannot read: {describe_invalid(error)}") from None


def _fits(found: tuple[int | None, ...], wanted: tuple[int | None, ...]) -> bool:
    return len(found) == len(wanted) and all(have in (None, want) for have, want in zip(found, wanted, strict=True))


def _describe(shapes: Shapes) -> str:
    return ", ".join(f"{name}[{', '.join('any' if n is None else str(n) for n in shapes[name])}]" for name in shapes)
