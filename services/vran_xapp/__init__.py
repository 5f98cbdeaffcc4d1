"""The vRAN xApp: it sets each cell's CPU share and maximum MCS."""

from leanric.xapp import XApp

XAPP = XApp(
    name="vran-xapp",
    policies={
        "legacy": "leanric.xapp.policy:Passive",
        "static": "vran_xapp.policies.static:Static",
        "vrain": "vran_xapp.policies.vrain:Vrain",
        "adaptive": "vran_xapp.policies.adaptive:Adaptive",
        "gym": "leanric.xapp.agent:VranAgent",
    },
    references={"oracle": "vran_xapp.oracle:Oracle"},
    trainers={"vrain": "vran_xapp.learning.trainer:VrainTrainer"},
    default="adaptive",
    priority=10,
)
