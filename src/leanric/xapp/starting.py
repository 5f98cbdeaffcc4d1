"""Makes the policy object that the RIC asks for."""

import json
import tempfile
from hashlib import sha256
from pathlib import Path

from leanric.e2.messages import PolicyChoice
from leanric.e2.node_info import NodeInfo
from leanric.errors import UserError
from leanric.xapp.catalogue import XApp
from leanric.xapp.policy import Policy
from leanric.xapp.policy_file import describe_error

_MODELS_KEPT = 4


class Starter:
    """An uploaded model comes as bytes, and reaches its policy as a file that is named here and by no one else."""

    def __init__(self, xapp: XApp) -> None:
        self._xapp = xapp
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._models: dict[Path, str] = {}

    def start(self, choice: PolicyChoice, node: NodeInfo) -> Policy:
        if choice.policy not in self._xapp.policies:
            raise UserError(f"{self._xapp.name} has registered no policy {choice.policy!r}")
        settings = json.loads(choice.settings_json or "{}")
        if choice.model:
            settings["model"] = str(self._keep(choice.model, choice.model_name))
        return self._xapp.create(choice.policy, node, settings)

    def explain(self, error: Exception) -> str:
        """Why a policy failed, with each uploaded model under the name that the operator knows."""
        text = str(error) if isinstance(error, UserError) else describe_error(error)
        for path, name in self._models.items():
            text = text.replace(str(path), name)
        return text

    def _keep(self, content: bytes, name: str) -> Path:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="leanric-models-")
        path = Path(self._folder.name, f"{sha256(content).hexdigest()}.onnx")
        if self._models.pop(path, None) is None:
            path.write_bytes(content)
        self._models[path] = name
        if len(self._models) > _MODELS_KEPT:
            oldest = next(iter(self._models))
            del self._models[oldest]
            oldest.unlink()
        return path
