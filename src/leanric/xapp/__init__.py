"""The xApp SDK: subclass `Policy`, and publish it in an `XApp`."""

from leanric.e2 import kpm
from leanric.e2.kpm import Report
from leanric.e2.node_info import NodeInfo
from leanric.e2.rc import Controls
from leanric.xapp.catalogue import XApp
from leanric.xapp.policy import Guidance, Policy, PolicySettings

__all__ = ["Controls", "Guidance", "NodeInfo", "Policy", "PolicySettings", "Report", "XApp", "kpm"]
