"""The energy-saving xApp: it sleeps cells, and moves their users."""

from leanric.xapp import XApp

XAPP = XApp(
    name="es-xapp",
    policies={
        "none": "leanric.xapp.policy:Passive",
        "idle": "es_xapp.policies.idle:Idle",
        "heuristic": "es_xapp.policies.heuristic:Heuristic",
    },
    default="heuristic",
    priority=20,
    references={"optimal": "es_xapp.yardstick.optimal:Optimal"},
    planners={
        "cell-dqn": "es_xapp.planning.search:plan",
        "optimal": "es_xapp.planning.exact:plan",
        "heuristic": "es_xapp.planning.rules:heuristic",
        "idle": "es_xapp.planning.rules:idle",
        "none": "es_xapp.planning.rules:none",
    },
)
