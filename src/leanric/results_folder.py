"""A folder for results, which never costs the user what is already there."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from leanric.errors import UserError


def claim_folder(folder: Path, advice: str = "name another", *, may_hold_files: bool = False) -> None:
    """Make the folder, or check that it is empty and writable. Call it before the work that is to fill it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not may_hold_files and any(folder.iterdir()):
            raise UserError(f"{folder} is not empty; {advice}")
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UserError(f"cannot write to the folder {folder}: {error.strerror}") from None


def write_files(folder: Path, files: Mapping[str, bytes], *, overwrite: bool = False) -> None:
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb" if overwrite else "xb") as file:
                file.write(content)
    except OSError as error:
        raise UserError(f"cannot write {folder / name}: {error.strerror}") from None
