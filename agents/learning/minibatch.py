"""What a loss is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import torch
from torch import Tensor

from agents.learning.categorical import log_probability_and_entropy, masked
from agents.learning.model import ObservationBatch, Output
from agents.learning.rollout.buffer import Rows
from agents.learning.rollout.subsampling import stratified
from agents.learning.settings import Progress
from game_core.errors import InputError

IMPORTANCE = "importance"
"""The target that holds importance weights."""


@dataclass(frozen=True, eq=False)
class Minibatch:
    """N decisions, and what the network now makes of them. Gradients flow through the latter.

    Attributes:
        action_mask: The legal actions, bool [N, actions].
        action: The one that was taken, int64 [N].
        logits, hidden: The network's two outputs as they are: unmasked, and perhaps in bfloat16.
        progress: The spent share of the run's budget.
        fetch_observation: Makes `observation`, which few losses need.
    """

    action_mask: Tensor
    action: Tensor
    logits: Tensor
    hidden: Tensor
    progress: Progress
    fetch_observation: Callable[[], Tensor]

    @cached_property
    def observation(self) -> Tensor:
        """What the mover saw, float32 [N, size]."""
        return self.fetch_observation().float()

    @cached_property
    def features(self) -> Tensor:
        """The network's features, float32 [N, features]."""
        return self.hidden.float()

    @cached_property
    def log_probabilities(self) -> Tensor:
        """The policy, float32 [N, actions]. An illegal action has about -10,000."""
        return masked(self.logits, self.action_mask).log_softmax(-1)

    @property
    def log_probability(self) -> Tensor:
        """That of `action`, [N]."""
        return self._log_probability_and_entropy[0]

    @property
    def entropy(self) -> Tensor:
        """The policy's, [N]."""
        return self._log_probability_and_entropy[1]

    def mean(self, per_move: Tensor) -> Tensor:
        """The mean of a tensor of [N]."""
        return per_move.mean()

    def unweighted(self) -> Self:
        """The batch as if its moves had been drawn uniformly, so that a plain mean is right."""
        return self

    def _resampled(self, importance: Tensor, **changes: Any) -> Self:
        """As many of its moves, drawn again in proportion to their importance weights."""
        rows = stratified(importance / importance.mean(), len(importance))

        def picked(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: x[rows] for name, x in value.items() if name != IMPORTANCE}
            if not (isinstance(value, Tensor) and value.dim()):
                return value
            # Each device has only one of these with a gradient that repeats exactly.
            return value.index_select(0, rows) if value.is_cpu else value[rows]

        values = {own.name: picked(getattr(self, own.name)) for own in fields(self)}
        values["fetch_observation"] = lambda: self.fetch_observation()[rows]
        return replace(self, **values | changes)

    @cached_property
    def _log_probability_and_entropy(self) -> tuple[Tensor, Tensor]:
        return log_probability_and_entropy(self.logits, self.action_mask, self.action)


@dataclass(frozen=True, eq=False)
class RolloutMinibatch(Minibatch):
    """The minibatch of an on-policy algorithm.

    Attributes:
        values: The model's, [N, value heads].
        old_log_probability: That of `action` when it was taken, [N].
        own: Whether the model made the move, bool [N]. A partner's moves can teach only a critic.
        movers: The seats that moved, [N].
        member: The number of the population's member that learns from it, int64 [N].
        privileged: The game's privileged features, which the mover cannot see.
        targets: These rows of the algorithm's `targets`.
    """

    values: Tensor
    old_log_probability: Tensor
    own: Tensor
    movers: Tensor
    privileged: Tensor
    targets: dict[str, Tensor]
    member: Tensor = field(default_factory=lambda: torch.tensor(0))

    @classmethod
    def of(
        cls,
        rows: Rows,
        batch: ObservationBatch,
        output: Output,
        targets: Mapping[str, Tensor],
        progress: Progress,
    ) -> Self:
        """Some `rows` of a rollout, of whose `batch` the model has made `output`."""
        rollout = rows.rollout

        def fetch_observation() -> Tensor:
            if rollout.observations is None:
                raise InputError("to read batch.observation, set reads_observation = True")
            return rows.pick(rollout.observations)

        return cls(
            action_mask=batch.action_masks,
            action=rows.pick(rollout.actions),
            logits=output.logits,
            hidden=output.features,
            progress=progress,
            fetch_observation=fetch_observation,
            values=output.values,
            old_log_probability=rows.pick(rollout.log_probabilities),
            own=rows.pick(rollout.own),
            movers=batch.movers,
            member=rollout.member.expand(len(batch.movers)),
            privileged=batch.privileged,
            targets={name: rows.pick(target) for name, target in targets.items()},
        )

    @property
    def importance(self) -> Tensor | float:
        """Each move's importance weight, [N], if the moves were not drawn uniformly, and else 1."""
        return self.targets.get(IMPORTANCE, 1.0)

    def mean(self, per_move: Tensor) -> Tensor:
        """The mean of a tensor of [N] over the model's own moves, weighted by `importance`."""
        return per_move @ self._weights

    def unweighted(self) -> Self:
        return self._resampled(self.targets[IMPORTANCE]) if IMPORTANCE in self.targets else self

    @cached_property
    def _weights(self) -> Tensor:
        weights = self.importance * self.own
        return weights / weights.sum().clamp(min=1e-6)


@dataclass(frozen=True, eq=False)
class EpisodeMinibatch(Minibatch):
    """All the moves of some replayed games.

    Attributes:
        seat_features: The network's for every seat, [N, seats, features].
        weights: The importance weight of each move's game, over the number of games, [N].
        targets: What the losses have stored of these moves.
    """

    seat_features: Tensor
    weights: Tensor
    targets: dict[str, Tensor]

    def total(self, per_move: Tensor) -> Tensor:
        """The sum of a tensor of [N] over each game, as a weighted mean over the games."""
        return per_move @ self.weights

    def mean(self, per_move: Tensor) -> Tensor:
        """The mean of a tensor of [N], weighted by `weights`."""
        return self.total(per_move) / self.weights.sum()

    def unweighted(self) -> Self:
        return self._resampled(self.weights, weights=self.weights.mean().expand_as(self.weights))
