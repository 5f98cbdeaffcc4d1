import sqlite3
from contextlib import closing

import pytest

from leanric.e2.rc import Controls
from leanric.errors import UserError
from near_rt_ric import control_log
from near_rt_ric.control_log import ControlLog
from tests.bus import Bus


def logged(path, batches, step=None, **options):
    bus = Bus()
    lease = bus.join("app")
    with closing(ControlLog(path, bus.counts, **options)) as log:
        bus.registry.record = log.record
        for controls in batches:
            bus.control("app", lease, controls, step=step)
    return log, bus.counts


def test_each_control_is_a_row_with_its_reason_and_outcome(tmp_path):
    log, _ = logged(tmp_path / "log.db", [Controls().sleep([0, 99], "quiet")])
    failed, applied = log.page(10, None)
    shown = ("xapp", "node", "step", "action", "cell", "reason", "outcome", "cause")
    assert [applied[key] for key in shown] == ["app", "node-0", 1, "sleep", 0, "quiet", "applied", None]
    assert (failed["cause"], failed["detail"]) == ("control-message-invalid", "there is no cell 99")


def test_only_the_newest_rows_are_kept_across_restarts(tmp_path):
    logged(tmp_path / "log.db", [Controls().wake(range(100))], max_rows=150)
    log, _ = logged(tmp_path / "log.db", [Controls().wake(range(100))], max_rows=150)
    assert [row["id"] for row in log.page(1000, None)] == list(range(200, 50, -1))
    assert [row["id"] for row in log.page(2, 100)] == [99, 98]


def test_a_step_too_large_for_sqlite_is_logged_all_the_same(tmp_path):
    log, _ = logged(tmp_path / "log.db", [Controls().wake(0)], step=2**64 - 1)
    assert log.page(1, None)[0]["cause"] == "control-timer-expired"


def test_what_cannot_wait_in_memory_is_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(control_log, "MAX_UNWRITTEN_ROWS", 5)
    log, counts = logged(tmp_path / "log.db", [Controls().wake(range(6)), Controls().wake(0)])
    assert (counts["controls_unlogged"], len(log.page(10, None))) == (6, 1)


def test_a_later_format_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "log.db")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(UserError, match="has format 2"):
        logged(tmp_path / "log.db", [])
