"""A nudge towards the convention of discarding the newest card, which self-play often misses."""

from torch import Tensor

from agents.learning.minibatch import Minibatch
from agents.learning.settings import Schedule
from agents.learning.spec import TrainingSpec


class NewestDiscard:
    """Cross-entropy on which card a discard takes, weighted by the chance of a discard.

    It has no say in whether to discard.
    """

    reads_observation = False
    capturable = vmappable = weighs_importance = True

    def __init__(self, spec: TrainingSpec, coef: Schedule) -> None:
        self._coef, self._discards = coef, spec.game.actions["discard"]

    def __call__(self, batch: Minibatch) -> Tensor:
        discards = batch.log_probabilities[:, self._discards]
        of_any = discards.logsumexp(1)
        is_full = batch.action_mask[:, self._discards][:, -1]  # A short hand has no last slot.
        surprise = of_any.detach().exp() * is_full * (of_any - discards[:, -1])
        return self._coef.at(batch.progress) * batch.mean(surprise)
