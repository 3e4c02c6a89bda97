"""A KL term to a reference agent, as in piKL (Jacob et al. 2022) and AH2AC2's human proxies."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from agents.learning.minibatch import Minibatch, RolloutMinibatch
from agents.learning.rollout.games import TrainingTable
from agents.learning.rollout.method import Method, Step
from agents.learning.spec import TrainingSpec
from agents.policies.trained import soft_policy
from game_core.batch import Batch
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.types import Array

_REFERENCE = "reference"


class KLToReference(Method):
    """KL(reference || policy). The reference follows every game in every seat, with its memory."""

    reads_observation = False

    def __init__(self, reference: Policy, coef: float) -> None:
        self._reference = soft_policy(reference)
        self._coef = coef

    def attach(self, games: Batch, spec: TrainingSpec) -> None:
        self._table = TrainingTable(games, [self._reference], None, deal=False)

    def targets(self, step: Step) -> dict[str, Array]:
        probabilities = np.zeros_like(step.decision.probabilities)
        self._table.choose(probabilities=probabilities)
        return {_REFERENCE: probabilities}

    def __call__(self, batch: Minibatch) -> Tensor:
        if not isinstance(batch, RolloutMinibatch):
            raise InputError("the loss 'kl' needs an on-policy algorithm")
        reference = batch.targets[_REFERENCE] * batch.action_mask
        terms = torch.xlogy(reference, reference) - reference * batch.log_probabilities
        return self._coef * batch.mean(terms.sum(1))

    def state(self) -> dict[str, Array]:
        return self._table.state(f"games.{_REFERENCE}", {})

    def restore(self, state: Mapping[str, Array]) -> None:
        self._table.restore(f"games.{_REFERENCE}", {}, state)
