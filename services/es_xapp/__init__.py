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
)
