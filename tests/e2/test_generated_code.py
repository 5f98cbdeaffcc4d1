import subprocess
import sys
from pathlib import Path

import pytest

from leanric.e2.rc import Action, Cause
from leanric.e2.v1 import rc_pb2

ROOT = Path(__file__).parents[2]


def test_the_committed_code_is_what_the_protos_give(tmp_path):
    subprocess.run([sys.executable, ROOT / "protos" / "generate.py", tmp_path], check=True)

    def generated(folder):
        return {path.name: path.read_text() for path in (folder / "leanric/e2/v1").glob("*_pb2.py*")}

    assert len(generated(tmp_path)) == 6
    assert generated(ROOT / "src") == generated(tmp_path), "run: python protos/generate.py"


@pytest.mark.parametrize(("ours", "wire"), [(Action, rc_pb2.Action), (Cause, rc_pb2.Cause)])
def test_the_enums_agree_with_the_wire(ours, wire):
    prefix = ours.__name__.upper()
    assert dict(wire.items()) == {f"{prefix}_UNSPECIFIED": 0} | {f"{prefix}_{item.name}": item.value for item in ours}
