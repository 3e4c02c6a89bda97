"""A population: on-policy learners, each with its own weights and optimiser."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from torch import nn

from agents.learning.algorithms.on_policy import OnPolicy
from agents.learning.members import by_member, of_member, with_member
from agents.learning.population.collector import PopulationCollector
from agents.learning.population.ensemble import row
from agents.learning.population.lockstep import Lockstep, why_not_in_lockstep
from agents.learning.rollout.buffer import Rollout
from agents.learning.rollout.collector import GameMetrics
from agents.learning.rollout.method import Method
from agents.learning.runtime.graphs import Graphed, warn_of_slow_path
from agents.learning.runtime.means import Means
from agents.learning.settings import Progress
from agents.learning.spec import TrainingSpec
from agents.learning.state import joined
from agents.learning.trainer import Trainer, checked
from agents.policies.trained import TrainedPolicy
from game_core.types import Array


class Population(Trainer):
    """Plays all members' games at once, and has each learn from its own block of them.

    Its metrics are means over those that learn, whose own are under `members/K/`.

    Args:
        members: One for each of `spec.population`, with its number as `spec.member`.
    """

    def __init__(self, spec: TrainingSpec, members: Sequence[OnPolicy[Any]]) -> None:
        super().__init__(spec)
        self.members, self._each = members, Means()
        self._learners = [members[number] for number in spec.population.learners]
        first = self._learners[0]
        for member in members:  # Only one copy of a loss can follow the games.
            member.losses |= {name: x for name, x in first.losses.items() if _only_follows(x)}

        games, hooked = first.deal()
        self.slow_path = first.slow_path
        obstacle = self.slow_path or why_not_in_lockstep(first)
        models = [member.model for member in members]
        self.collector = PopulationCollector(
            games, models, first.config, hooked, first.keeps_observations, not obstacle
        )
        self._lockstep = None if obstacle else Lockstep(self._learners, self._each)
        self._progress = None if self.slow_path else games.reward.new_zeros(())
        if not self.slow_path and spec.hardware.cuda_graphs:
            graphed = functools.partial(Graphed, module=nn.ModuleList(models), refuse=self._warn)
            vars(self).update(_collect=graphed(self._collect))
            if self._lockstep:
                vars(self._lockstep).update(learn_from=graphed(self._lockstep.learn_from))
        for index, member in enumerate(() if self._lockstep else self._learners):
            member.slow_path = self.slow_path
            member.learn_from(functools.partial(self._block, index), games)
        if obstacle and not self.slow_path:
            self.slow_path = f"the members take turns, for {obstacle}"

    def learn(self, progress: float) -> None:
        if (share := self.warm_up(progress)) is None:
            return
        self._now: Progress = share if self._progress is None else self._progress.fill_(share)
        for member in self.members:
            member.steps = self.steps // len(self._learners)
            member.model.eval()
        self._blocks = self._collect()
        if self._lockstep:
            self._learners[0].model.train()
            self._lockstep.learn()
        self._own = [{} if self._lockstep else member.update(progress) for member in self._learners]
        config = self._learners[0].config
        self.steps += len(self._learners) * config.num_envs * config.num_steps

    def update(self, progress: float) -> dict[str, float]:
        self._own = []
        shared = super().update(progress)
        self.collector.games.require_legal_moves()
        each = [checked(self._each.read(index)) | own for index, own in enumerate(self._own)]
        each = [{n: x for n, x in own.items() if not n.startswith("speed/")} for own in each]
        return shared | by_member(dict(zip(self.spec.population.learners, each, strict=False)))

    def policies(self) -> list[TrainedPolicy]:
        return [member.policy() for member in self.members]

    def state(self) -> dict[str, Array]:
        own = (with_member(member.state(), number) for number, member in enumerate(self.members))
        return joined(self.collector.state(), *own)

    def restore(self, state: Mapping[str, Array]) -> None:
        self.collector.restore(state)
        for number, member in enumerate(self.members):
            member.restore(of_member(state, number))

    def assessment(self) -> dict[str, float]:
        return by_member(dict(enumerate(member.assessment() for member in self.members)))

    def _collect(self) -> dict[str, Any]:
        with self.spec.hardware.autocast():
            rollout, metrics = self.collector.collect(self._now)
        for name, (means, games) in metrics.items():
            self._each.add(f"game/{name}", means, games)
        blocks = rollout.blocks(self.collector.games.blocks)
        if self._lockstep:
            self._lockstep.prepare(blocks, self._now)
        return blocks

    def _block(self, index: int, progress: Progress) -> tuple[Rollout, GameMetrics]:
        return Rollout(**row(self._blocks, index)), {}

    def _warn(self, reason: str) -> None:
        self.slow_path = f"no CUDA graph, since {reason}"
        warn_of_slow_path(self.slow_path)


def _only_follows(loss: object) -> bool:
    return isinstance(loss, Method) and not isinstance(loss, nn.Module)
