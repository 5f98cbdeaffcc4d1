from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leanric.e2 import codec, kpm, messages
from leanric.e2.rc import Controls
from tests.networks import running_node


@pytest.mark.parametrize("ues", [0, 50])
def test_a_report_arrives_bit_for_bit_and_read_only(ues):
    report = running_node(f"ues.count={ues}").report(kpm.MEASUREMENTS)
    arrived = codec.decode_report(messages.decode(codec.encode_indication(7, report))[1].indication)
    assert (arrived.step, arrived.time_s, set(arrived.columns)) == (report.step, report.time_s, set(kpm.MEASUREMENTS))
    for name in kpm.MEASUREMENTS:
        np.testing.assert_array_equal(arrived[name], report[name], strict=True)
        assert not arrived[name].flags.writeable


def test_a_measurement_that_was_not_sent_is_absent():
    columns = codec.Columns(codec.encode_columns({kpm.PRB_DL: np.zeros(2)}))
    assert kpm.PRB_UL not in columns
    assert list(columns) == [kpm.PRB_DL]


def test_a_node_arrives_as_it_described_itself():
    info = running_node().info
    arrived = codec.decode_node(codec.encode_node(info))
    np.testing.assert_equal(asdict(arrived), asdict(info))
    assert (arrived.cells.nci.dtype, arrived.cells.x_m.dtype) == (np.int64, np.float64)


def test_cell_columns_of_unequal_length_are_refused():
    described = codec.encode_node(running_node().info)
    described.cells.x_m.append(0)
    with pytest.raises(messages.BadMessage, match="14 cells, but 15 values of x_m"):
        codec.decode_node(described)


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False), st.text())))
def test_controls_arrive_unchanged(rows):
    controls = Controls(*map(list, zip(*rows, strict=True)))
    request = messages.decode(codec.encode_controls(1, 2, 3, controls))[1].control_request
    assert codec.decode_controls(request) == controls
