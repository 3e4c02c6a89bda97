"""Hearing of a run while it trains."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import getattr_static, getmembers
from pathlib import Path

from agents.policies.trained import TrainedPolicy
from experiments.training.config import Config
from game_core.errors import InputError, unknown

UpdateListener = Callable[[float, int, Mapping[str, float]], None]
"""Hears of each update: the spent share of the budget, the steps so far, and the metrics."""


@dataclass(frozen=True)
class Event:
    """A moment of a run.

    Attributes:
        config: The run's.
        folder: Its folder.
        steps, seconds: How long it has trained, earlier sessions included.
        policy: Call it for a copy of the policy as it stands.
        metrics: Those of an update or an evaluation.
    """

    config: Config
    folder: Path
    steps: int
    seconds: float
    policy: Callable[[], TrainedPolicy]
    metrics: Mapping[str, float] = field(default_factory=dict)

    @property
    def progress(self) -> float:
        """The spent share of the budget."""
        return min(1.0, self.config.budget.progress(self.steps, self.seconds))


class Callback:
    """Override what you want to hear of. Of a run in several processes, the first one calls it.

    Time spent in a callback does not count towards `budget.seconds`.
    """

    def on_start(self, event: Event) -> None:
        """Training begins, or after a checkpoint at `event.steps` goes on."""

    def on_update(self, event: Event) -> None:
        """An update is done."""

    def on_checkpoint(self, event: Event) -> None:
        """A checkpoint is on the disk."""

    def on_evaluation(self, event: Event) -> None:
        """The policy is scored: under `selection/` on the way, and `evaluation/` at the end."""


_HOOKS = [name for name in vars(Callback) if name.startswith("on_")]


def check_callback(callback: object) -> None:
    """Refuse a callback with a hook that would never be called."""
    if not isinstance(callback, Callback):
        raise InputError(f"a callback is an instance of hanalab.Callback, not {callback!r:.60}")
    name, hooks = type(callback).__name__, ", ".join(_HOOKS)
    for method, _ in getmembers(type(callback), callable):
        if method.lower().startswith("on_") and method not in _HOOKS:
            raise InputError(f"{name}: {unknown('hook', method, _HOOKS)}")
    if all(getattr_static(callback, hook) is vars(Callback)[hook] for hook in _HOOKS):
        raise InputError(f"{name} would never be called: it defines none of {hooks}")


@dataclass(frozen=True)
class Reporting(Callback):
    report: UpdateListener

    def on_update(self, event: Event) -> None:
        self.report(event.progress, event.steps, event.metrics)
