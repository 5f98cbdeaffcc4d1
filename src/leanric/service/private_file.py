"""Files that only their owner may read."""

import os
import tempfile
from pathlib import Path

from leanric.errors import UserError


def write_private(path: Path, text: str) -> None:
    """Write atomically, since another process may be waiting for the file. One that is right already is left alone."""
    try:
        if path.exists() and path.read_text().strip() == text:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            print(text, file=draft, flush=True)
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None


def read_private(path: Path) -> str | None:
    """The file's text, or None if it is not there yet."""
    try:
        return path.read_text().strip() or None
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
