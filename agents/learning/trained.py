"""Release 1's path to `agents.policies.trained`."""

from agents.policies.trained import TrainedPolicy

__all__ = ["TrainedPolicy"]
