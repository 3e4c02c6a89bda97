"""The members' updates as one, so that a GPU makes about as many launches as for one member."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from agents.learning.algorithms.on_policy import OnPolicy
from agents.learning.population.ensemble import row, vectorized
from agents.learning.rollout.buffer import Rollout, Rows, keep
from agents.learning.runtime.graphs import declares
from agents.learning.runtime.means import Means
from agents.learning.runtime.optimizer import StackedOptimizer
from agents.learning.settings import Progress
from agents.learning.trainer import LOSS


def why_not_in_lockstep(member: OnPolicy[Any]) -> str | None:
    """The part of a member that `torch.vmap` is not known to run, if it has one."""
    spec = member.spec
    if not spec.network.is_portable:
        return f"the network {spec.network.config.kind!r}"
    if spec.hardware.compile or getattr(member.config, "target_kl", None):
        return "compile" if spec.hardware.compile else "target_kl"
    parts = {f"the algorithm {spec.name!r}": member}
    parts |= {f"the loss {name!r}": loss for name, loss in member.losses.items()}
    return next((name for name, part in parts.items() if not declares(part, "vmappable")), None)


class Lockstep:
    """Runs the first member's code under `torch.vmap`, with the weights and the games of all.

    Args:
        means: Gets their metrics, as vectors.
    """

    def __init__(self, members: Sequence[OnPolicy[Any]], means: Means) -> None:
        self._members, self._first, self._means = members, members[0], means
        self._optimizer = StackedOptimizer([member.optimizer for member in members])
        self._targets: dict[str, Tensor] = {}

    def prepare(self, blocks: Mapping[str, Any], progress: Progress) -> None:
        """Work out the targets of a rollout's `blocks`."""
        self._blocks, self._progress = blocks, progress
        with torch.no_grad():
            targets = self._each(lambda own: self._first.all_targets(Rollout(**own)), blocks)
        keep(self._targets, targets)

    def learn(self) -> None:
        rngs = [member.rng() for member in self._members]
        for _ in range(self._first.config.epochs):
            epochs = (
                member.minibatches(Rollout(**row(self._blocks, i)), row(self._targets, i), rng)
                for i, (member, rng) in enumerate(zip(self._members, rngs, strict=True))
            )
            for parts in zip(*epochs, strict=True):
                games = [rows.games for rows in parts if rows.games is not None]
                indices = torch.stack([rows.indices for rows in parts])
                self.learn_from(indices, parts[0].block, *([torch.stack(games)] if games else []))

    def learn_from(self, indices: Tensor, block: int, *games: Tensor) -> None:
        first = self._first

        def loss(own: dict[str, Any], targets: Mapping[str, Tensor], *picked: Tensor) -> Tensor:
            rows = Rows(Rollout(**own), picked[0], block, *picked[1:])
            batch = first.evaluate(rows, targets, self._progress)
            return first.own_loss(batch) + sum(first.loss_terms(batch).values())

        losses = self._each(loss, self._blocks, self._targets, indices, *games)
        self._means.add(LOSS, losses.detach())
        self._optimizer.step(losses, self._progress)

    def _each(self, work: Callable[..., Any], *arguments: Any) -> Any:
        first, usual, weights = self._first, self._first.means, self._optimizer.weights()

        def logged(*own: Any) -> tuple[Any, dict[str, Tensor]]:
            first.means = Means()
            return work(*own), dict(first.means)

        try:
            results, sums = vectorized(first.trained, weights, logged, *arguments)
        finally:
            first.means = usual
        self._means.merge(sums)
        return results
