"""The vRAN xApp: it sets each cell's CPU share and maximum MCS."""

from leanric.xapp import XApp

XAPP = XApp(
    name="vran-xapp",
    policies={
        "legacy": "leanric.xapp.policy:Passive",
        "adaptive": "vran_xapp.policies.adaptive:Adaptive",
    },
    references={"oracle": "vran_xapp.oracle:Oracle"},
    default="adaptive",
    priority=10,
)
