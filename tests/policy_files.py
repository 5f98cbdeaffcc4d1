"""Policies as a user would write them."""

_SOURCE = """\
import numpy as np
from leanric.xapp import Controls, Policy, kpm
class Mine(Policy):
    measurements = (kpm.ASLEEP,)
    def decide(self, report):
        {body}
"""


def policy_file(folder, body="return Controls().sleep([1, 3], 'mine')", name="my.py"):
    """Gives `file.py:Mine`. The body is line 6."""
    (folder / name).write_text(_SOURCE.format(body=body))
    return f"{folder / name}:Mine"
