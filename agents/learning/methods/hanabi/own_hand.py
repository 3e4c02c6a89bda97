"""The auxiliary task as Hu and Foerster (2020) train it: three classes, every seat, every step."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from agents.learning.minibatch import EpisodeMinibatch, Minibatch
from agents.learning.rollout.method import Method, Step
from agents.learning.spec import TrainingSpec
from agents.networks.base import Linear
from agents.policies.torch_backend import new_layer
from game_core.errors import InputError
from hanabi_env.config import MAX_RANKS
from hanabi_env.records.ids import require_hanabi

_TARGET, _CLASSES, _EMPTY = "own_hand", 3, -1


class OwnHand(nn.Module, Method):
    """Cross-entropy on whether each own card is below its firework, next for it, or above that."""

    needs_host = weighs_importance = True

    def __init__(self, spec: TrainingSpec, coef: float) -> None:
        super().__init__()
        self._coef, self._slots = coef, require_hanabi(spec.game).config.hand_size
        self.head = new_layer(Linear(spec.features, self._slots * _CLASSES, hidden=False))

    def targets(self, step: Step) -> dict[str, Tensor]:
        states, players = self.games.batch.states, self.games.game.players
        suits, ranks = np.divmod(states["hands"]["card"][:, :players, : self._slots], MAX_RANKS)
        heights = states["fireworks"][np.arange(len(states))[:, None, None], suits]
        is_held = np.arange(self._slots) < states["held"][:, :players, None]
        classes = np.where(is_held, 1 + np.sign(ranks - heights), _EMPTY)
        return {_TARGET: torch.tensor(classes, dtype=torch.int64, device=self.games.device)}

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
