"""Release 1's path to the operations in `agents.networks.base`."""

from agents.networks.base import NORM_EPSILON, Linear, Ops, Values

__all__ = ["NORM_EPSILON", "Linear", "Ops", "Values"]
