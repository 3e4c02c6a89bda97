"""The auxiliary task as Hu and Foerster (2020) train it: three classes, every seat, every step."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from agents.learning.minibatch import EpisodeMinibatch, Minibatch
from agents.learning.rollout.method import Method, Step
from agents.learning.spec import TrainingSpec
from agents.networks.base import Linear
from agents.policies.torch_backend import new_layer
from game_core.batch import Batch
from game_core.errors import InputError
from game_core.types import Array
from hanabi_env.config import MAX_RANKS
from hanabi_env.records.ids import require_hanabi

_TARGET, _CLASSES, _EMPTY = "own_hand", 3, -1


class OwnHand(nn.Module, Method):
    """Cross-entropy on whether each own card is below its firework, next for it, or above that."""

    def __init__(self, spec: TrainingSpec, coef: float) -> None:
        super().__init__()
        self._coef, self._slots = coef, require_hanabi(spec.game).config.hand_size
        self.head = new_layer(Linear(spec.features, self._slots * _CLASSES, hidden=False))

    def attach(self, games: Batch, spec: TrainingSpec) -> None:
        self._games = games

    def targets(self, step: Step) -> dict[str, Array]:
        states, players = self._games.states, self._games.game.players
        suits, ranks = np.divmod(states["hands"]["card"][:, :players, : self._slots], MAX_RANKS)
        heights = states["fireworks"][np.arange(len(states))[:, None, None], suits]
        is_held = np.arange(self._slots) < states["held"][:, :players, None]
        return {_TARGET: np.where(is_held, 1 + np.sign(ranks - heights), _EMPTY).astype(np.int64)}

    def forward(self, batch: Minibatch) -> Tensor:
        if not isinstance(batch, EpisodeMinibatch):
            raise InputError("the loss 'own_hand' is for algorithm=r2d2; others have aux_coef")
        classes = batch.targets[_TARGET]
        logits = self.head(batch.seat_features.float()).unflatten(-1, (self._slots, _CLASSES))
        errors = functional.cross_entropy(
            logits.movedim(-1, 1), classes, reduction="none", ignore_index=_EMPTY
        )
        by_seat = errors.sum(-1) / (classes != _EMPTY).sum(-1).clamp(min=1)
        return self._coef * batch.total(by_seat.mean(1))
