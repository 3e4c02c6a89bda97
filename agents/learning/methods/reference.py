"""A KL term to a reference agent, as in piKL (Jacob et al. 2022) and AH2AC2's human proxies."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from agents.learning.minibatch import Minibatch, RolloutMinibatch
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.host import plays_on_gpu
from agents.learning.rollout.method import Method, Step
from agents.learning.rollout.partners import seat_partners
from agents.policies.trained import soft_policy
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.types import Array

_REFERENCE = "reference"


class KLToReference(Method):
    """KL(reference || policy). The reference follows every game in every seat, with its memory."""

    reads_observation = False
    capturable = vmappable = weighs_importance = True

    def __init__(self, reference: Policy, coef: float) -> None:
        self._reference, self._coef = soft_policy(reference), coef
        self.needs_host = not plays_on_gpu(reference)

    def attach(self, games: TensorGames) -> None:
        everywhere = np.zeros((games.size, games.game.players), np.int64)
        self._follower = seat_partners(games, [self._reference], everywhere)

    def targets(self, step: Step) -> dict[str, Tensor]:
        self._follower.act()
        return {_REFERENCE: self._follower.probabilities}

    def __call__(self, batch: Minibatch) -> Tensor:
        if not isinstance(batch, RolloutMinibatch):
            raise InputError("the loss 'kl' needs an on-policy algorithm")
        reference = batch.targets[_REFERENCE] * batch.action_mask
        terms = torch.xlogy(reference, reference) - reference * batch.log_probabilities
        return self._coef * batch.mean(terms.sum(1))

    def state(self) -> dict[str, Array]:
        return self._follower.state(f"games.{_REFERENCE}")

    def restore(self, state: Mapping[str, Array]) -> None:
        self._follower.restore(f"games.{_REFERENCE}", state)
