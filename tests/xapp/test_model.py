import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from leanric.errors import UserError
from leanric.xapp.model import CARD_KEY, MAX_BYTES, Card, Model

CARD = Card(kind="sum", command="leanric train sum", seed=3).model_dump_json()


def save(path, card=CARD, **options):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", 3]) for name in "xy")
    bias = numpy_helper.from_array(np.float32([1, 2, 3]), "bias")
    graph = helper.make_graph([helper.make_node("Add", ["x", "bias"], ["y"])], "sum", [x], [y], [bias])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, {CARD_KEY: card} if card else {})
    onnx.save(model, path, **options)
    return path


def test_a_model_runs_and_shows_its_card(tmp_path):
    model = Model(save(tmp_path / "m.onnx"), "sum", {"x": (None, 3)}, {"y": (1, 3)})
    assert model(x=np.ones((1, 3), np.float32))[0].tolist() == [[2, 3, 4]]
    assert model.card.seed == 3


def test_a_file_cut_at_any_byte_is_called_truncated(tmp_path, capfd):
    path = save(tmp_path / "m.onnx")
    content = path.read_bytes()
    for size in range(len(content)):
        path.write_bytes(content[:size])
        with pytest.raises(UserError, match=r"^the model \S+m\.onnx [^\n]*truncated[^\n]*$"):
            Model(path, "sum")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "wanted", "reason"),
    [
        ({}, ["other"], "is for the policy 'sum', not 'other'"),
        ({}, ["sum", {"x": (None, 4)}], r"takes x\[any, 3\], and here it must be x\[any, 4\]"),
        ({}, ["sum", {"x": (None, None)}], "takes"),
        ({}, ["sum", {"z": (None, 3)}], "takes"),
        ({}, ["sum", None, {"y": (3,)}], "gives"),
        ({"card": None}, ["sum"], "has no card"),
        ({"card": CARD.replace('"version":1', '"version":2')}, ["sum"], "cannot read: version=2"),
        ({"save_as_external_data": True, "size_threshold": 0}, ["sum"], "weights in another file"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_with_the_reason(tmp_path, options, wanted, reason):
    with pytest.raises(UserError, match=reason):
        Model(save(tmp_path / "m.onnx", **options), *wanted)


def test_a_missing_or_oversized_file_is_refused_unread(tmp_path):
    for path in (tmp_path / "none.onnx", tmp_path):
        with pytest.raises(UserError, match="no model file"):
            Model(path, "sum")
    with (tmp_path / "big.onnx").open("wb") as big:
        big.truncate(MAX_BYTES + 1)
    with pytest.raises(UserError, match="larger than"):
        Model(tmp_path / "big.onnx", "sum")
