from contextlib import closing

import pytest

from near_rt_ric.desire import Desire
from near_rt_ric.desired_state import DesiredState


@pytest.mark.parametrize(
    ("mode", "run", "kept"), [("live", "first", "live"), ("live", "second", None), ("shadow", "second", "shadow")]
)
def test_going_live_lasts_for_one_run_and_shadow_for_all(tmp_path, mode, run, kept):
    with closing(DesiredState(tmp_path)) as state:
        state.set_desire("app", Desire(mode=mode, mode_run="first"))
    with closing(DesiredState(tmp_path)) as state:
        state.begin_run(run)
        assert state.desires["app"].mode == kept


def test_what_was_learned_comes_back_oldest_first(tmp_path):
    with closing(DesiredState(tmp_path)) as state:
        state.set_learned({"a": b"1", "b": b"2", "c": b"3"})
        state.set_learned({"a": b"4", "b": b""})
    with closing(DesiredState(tmp_path)) as state:
        assert list(state.learned().items()) == [("c", b"3"), ("a", b"4")]
