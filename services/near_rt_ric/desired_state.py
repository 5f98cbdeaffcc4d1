"""Keeps what the operator wants, so that it outlasts the RIC."""

import threading
from collections.abc import Callable
from pathlib import Path

from near_rt_ric.database import open_database
from near_rt_ric.desire import Desire


class DesiredState:
    def __init__(self, path: Path) -> None:
        self._database = open_database(path, "CREATE TABLE IF NOT EXISTS xapps (name TEXT PRIMARY KEY, desire TEXT)")
        self._database.execute("PRAGMA synchronous = FULL")
        rows = self._database.execute("SELECT name, desire FROM xapps")
        self.desires = {name: Desire.model_validate_json(desire) for name, desire in rows}
        self._lock = threading.Lock()

    def change(self, name: str, edit: Callable[[Desire], Desire], enforce: Callable[[str, Desire], None]) -> None:
        """Write a change to disk, then enforce it. Changes take turns, so the disk and the loop agree on the last."""
        with self._lock:
            desire = edit(self.desires.get(name, Desire()))
            with self._database:
                self._database.execute("INSERT OR REPLACE INTO xapps VALUES (?, ?)", (name, desire.model_dump_json()))
            self.desires[name] = desire
            enforce(name, desire)

    def close(self) -> None:
        with self._lock:
            self._database.close()
