"""`adaptive`: it forecasts each cell's traffic, learns what that costs, and gives the cell that much CPU."""

from vran_xapp.policies.adaptive.policy import Adaptive

__all__ = ["Adaptive"]
