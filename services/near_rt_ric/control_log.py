"""The control log: who asked for what, on which report, why, and the outcome. Written in batches, off the bus loop."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from leanric.e2.rc import Action, Failure
from leanric.service.metrics import Counts
from near_rt_ric.database import open_database
from near_rt_ric.registry import Request

MAX_ROWS = 1_000_000
MAX_UNWRITTEN_ROWS = 300_000
MAX_TEXT_CHARS = 200
WRITE_EVERY_S = 0.25

_COLUMNS = ("at", "node", "xapp", "step", "time_s", "action", "cell", "value", "reason", "cause", "detail")
_SCHEMA = f"CREATE TABLE IF NOT EXISTS controls (id INTEGER PRIMARY KEY, {', '.join(_COLUMNS)})"
_ROW = f"({', '.join('?' * len(_COLUMNS))})"
_ROWS_A_STATEMENT = 64
"""sqlite3 gives up and retakes the interpreter lock for each statement, and each time the bus loop may have to wait."""
_ACTIONS = {action.value: action.name.lower().replace("_", "-") for action in Action}
_LARGEST_INTEGER = 2**63 - 1


class ControlLog:
    """Keeps the newest `max_rows` controls."""

    def __init__(self, path: Path, counts: Counts, max_rows: int = MAX_ROWS) -> None:
        self._path, self._counts, self._max_rows = path, counts, max_rows
        self._database = open_database(path, _SCHEMA)
        self._database.execute("PRAGMA synchronous = NORMAL")
        self._unwritten: deque[tuple[float, Request, list[Failure]]] = deque()
        self._rows_in = self._rows_out = 0  # each is changed by one thread only
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, name="control log", daemon=True)
        self._writer.start()

    def record(self, request: Request, failures: list[Failure]) -> None:
        rows = len(request.controls.actions)
        if self._rows_in - self._rows_out + rows > MAX_UNWRITTEN_ROWS:
            self._counts.fault("controls_unlogged", "the control log cannot keep up", amount=rows)
            return
        self._rows_in += rows
        self._unwritten.append((time.time(), request, failures))

    def page(self, limit: int, before: int | None) -> list[dict[str, Any]]:
        """The newest controls whose id is under `before`, newest first."""
        with closing(sqlite3.connect(self._path)) as database:
            database.row_factory = sqlite3.Row
            query = "SELECT * FROM controls WHERE id < ? ORDER BY id DESC LIMIT ?"
            rows = database.execute(query, (_LARGEST_INTEGER if before is None else before, limit))
            return [{**row, "outcome": "failed" if row["cause"] else "applied"} for row in rows]

    def close(self) -> None:
        self._closing.set()
        self._writer.join()
        self._write()
        self._database.close()

    def _write_until_closed(self) -> None:
        while not self._closing.wait(WRITE_EVERY_S):
            self._write()

    def _write(self) -> None:
        entries = [self._unwritten.popleft() for _ in range(len(self._unwritten))]
        values = [value for entry in entries for row in _rows(*entry) for value in row]
        if not values:
            return
        width = len(_COLUMNS)
        try:
            with self._database as database:
                for start in range(0, len(values), width * _ROWS_A_STATEMENT):
                    part = values[start : start + width * _ROWS_A_STATEMENT]
                    rows = ", ".join([_ROW] * (len(part) // width))
                    database.execute(f"INSERT INTO controls ({', '.join(_COLUMNS)}) VALUES {rows}", part)
                database.execute("DELETE FROM controls WHERE id <= last_insert_rowid() - ?", (self._max_rows,))
        except sqlite3.Error as error:
            detail = f"cannot write the control log: {error}"
            self._counts.fault("controls_unlogged", detail, amount=len(values) // width)
        self._rows_out += len(values) // width


def _rows(at: float, request: Request, failures: list[Failure]) -> Iterator[tuple[Any, ...]]:
    failed = {row: (cause.label, detail[:MAX_TEXT_CHARS]) for row, cause, detail in failures}
    lease = request.lease
    origin = at, lease.node.name, lease.xapp.name, min(request.step, _LARGEST_INTEGER), request.time_s
    for row, (action, cell, value, reason) in enumerate(request.controls):
        name = _ACTIONS.get(action) or str(action)
        yield *origin, name, cell, value, reason[:MAX_TEXT_CHARS], *failed.get(row, (None, None))
