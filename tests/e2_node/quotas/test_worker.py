import json

import pytest

from e2_node.quotas.worker import Cgroup, play
from leanric.errors import UserError


def test_it_reads_a_cgroup_of_version_1(tmp_path):
    with pytest.raises(UserError, match="has no CPU quota"):
        Cgroup(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, text in {"cfs_quota_us": "-1", "cfs_period_us": "50000", "stat": "nr_periods 9\nnr_throttled 4"}.items():
        (tmp_path / f"cpu/cpu.{name}").write_text(text)
    cgroup = Cgroup(tmp_path)
    assert (cgroup.limit_millicores(), cgroup.periods_throttled()) == (None, 4)
    (tmp_path / "cpu/cpu.cfs_quota_us").write_text("6150\n")
    assert cgroup.limit_millicores() == 123


def test_frames_that_cannot_be_done_in_time_are_missed_and_an_idle_slot_has_none(workers):
    played = play([0, 5], Cgroup(workers[0].folder))
    assert played.frames_missed == [0, 10]
    assert played.used_cores[0] == 0 < played.used_cores[1] < 5


def test_a_bad_request_does_not_stop_it_and_a_signal_does(workers):
    worker = workers[0]
    for request in (b"\xff\n", b"[]\n", b"{}\n", b'{"cores": ["x"]}\n', b"[" * 70_000):
        assert not worker.send(request)
    worker.set_limit(250)
    assert json.loads(worker.send(b'{"cores": []}\n'))["limit_millicores"] == 250
    worker.process.terminate()
    assert worker.process.wait(30) == 0
