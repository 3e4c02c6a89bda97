"""The rollout of a population: all members' games, in one batch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_map

from agents.learning.model import Model, ObservationBatch, of_mover
from agents.learning.population.ensemble import Ensemble
from agents.learning.rollout.buffer import Rollout
from agents.learning.rollout.collector import Collector, GameMetrics, Tally
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.method import Decision
from agents.learning.rollout.seating import LEARNER
from agents.learning.settings import Progress, RolloutConfig
from agents.learning.spec import TrainingSpec
from agents.learning.state import PER_GAME
from agents.networks.base import Inputs
from agents.policies.fused import on_host
from game_core.errors import InputError
from game_core.types import Array


class PopulationCollector(Collector):
    """Each member that learns has an equal block of the games, and a method may seat guests there.

    If one may, every member's memory follows every game, so that any can take over a seat.

    Args:
        models: Every member's, frozen or not.
        in_lockstep: Whether one call of a layer serves them all.
    """

    def __init__(
        self,
        games: TensorGames,
        models: Sequence[Model],
        config: RolloutConfig,
        spec: TrainingSpec,
        keep_observations: bool,
        in_lockstep: bool,
    ) -> None:
        learners = [models[member] for member in spec.population.learners]
        super().__init__(games, learners[0], config, spec, config.num_steps, keep_observations)
        self._learners, self._all = Ensemble(learners, in_lockstep), Ensemble(models, in_lockstep)
        self.explore = lambda batch, progress: self._by_block(
            lambda model, block: model.explore(block, progress), batch
        )
        self._has_guests = any(method.uses_members for method in spec.methods)
        self._members = torch.arange(len(models), device=games.device)
        self._guests = torch.full_like(self._seats, LEARNER)
        self._was_shared = torch.zeros_like(games.done)  # Whether a guest has sat in the game.
        shape = *self._hidden.shape[:2], self._hidden.shape[2] * self._has_guests
        self._guest_hidden = self._hidden.new_zeros(len(models), *shape)
        self._guest_states = self._guest_hidden

    @torch.no_grad()
    def collect(self, progress: Progress) -> tuple[Rollout, GameMetrics]:
        self._learners.refresh()
        if self._has_guests:
            self._all.refresh()
        return super().collect(progress)

    def step(self, t: int, progress: Progress) -> Decision:
        decision = super().step(t, progress)
        if self._has_guests:
            is_shared, done = (self._guests != LEARNER).any(1), self.games.done
            self._was_shared |= is_shared
            self.buffer.store(t, is_shared=is_shared, was_shared=self._was_shared)
            self._was_shared &= ~done
        return decision

    def _seat(self, t: int) -> Tensor:
        if not self._has_guests:
            return super()._seat(t)
        seats = torch.full_like(self._guests, LEARNER)
        for method in self._methods:
            seats = method.seats(seats)
            if on_host(seats) and not LEARNER <= seats.min() <= seats.max() < len(self._members):
                name, last = type(method).__name__, len(self._members) - 1
                raise InputError(f"{name}.seats must be LEARNER, or members from 0 to {last}")
        self._guests.copy_(seats).masked_fill_(~self._is_free, LEARNER)
        self.buffer.store(t, guests=self._guests != LEARNER)
        context = self.buffer.batch.context
        assert context is not None
        context[t, :, -len(self._members) :] = (self._guests[..., None] == self._members).any(1)
        return super()._seat(t) & (self._guests == LEARNER)

    def _decide_moves(self, batch: ObservationBatch, progress: Progress) -> Decision:
        if not self._has_guests:
            return super()._decide_moves(batch, progress)
        self._guest_states = self._follow(batch.inputs, self._guest_hidden)
        batch, guests = self._recalled(batch, self._hidden), of_mover(self._guests, batch.movers)
        probabilities, values = self.explore(batch, progress)
        if not on_host(guests):
            each = self._ratings(batch, progress).transpose(0, 1)
            theirs = of_mover(each, guests.clamp(min=0))
            probabilities = torch.where(guests[:, None] == LEARNER, probabilities, theirs)
        else:
            for member, model in enumerate(self._all.modules):
                if len(rows := (guests == member).nonzero()[:, 0]):
                    shown = batch._replace(states=self._guest_states[member]).rows(rows)
                    probabilities[rows] = model.explore(shown, progress)[0]
        return self._drawn(batch, probabilities, values)

    def _ratings(self, batch: ObservationBatch, progress: Progress) -> Tensor:
        if not self._has_guests:
            raise InputError("to call step.all_probabilities, set uses_members = True")
        return self._all.map(
            lambda model, states: model.explore(batch._replace(states=states), progress)[0],
            self._guest_states,
        )

    def _recall(self, inputs: Inputs, hidden: Tensor) -> Tensor:
        return self._by_block(lambda model, *block: model.actor.recall(*block), inputs, hidden)

    def _follow(self, inputs: Inputs, hidden: Tensor) -> Tensor:
        if not hidden.numel():
            return hidden
        return self._all.map(lambda model, own: model.actor.recall(inputs, own), hidden)

    def _remember(self, states: Tensor, ending: Inputs | None) -> None:
        super()._remember(states, ending)
        if self._has_guests:
            self._carry(self._guest_hidden, self._guest_states, self._follow, ending)

    def _by_block(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """`work(model, *arguments)`, with each learner on the rows of its own games."""
        blocks = tree_map(lambda x: x.unflatten(0, (self.games.blocks, -1)), arguments)
        return tree_map(lambda x: x.flatten(0, 1), self._learners.map(work, *blocks))

    def _tallies(self) -> Iterator[Tally]:
        """The usual metrics are of the games without guests."""
        buffer = self.buffer
        for name, values, counts in super()._tallies():
            if not self._has_guests:
                yield name, values, counts
                continue
            yield name, values, counts & ~buffer["was_shared"]
            if name == "score":
                yield "cross_play", values, counts & buffer["is_shared"]

    def _variables(self) -> dict[str, Tensor]:
        variables = super()._variables() | {"was_shared": self._was_shared}
        memory = self._guest_hidden.transpose(0, 1)
        return variables | ({"guest_memory": memory} if memory.numel() else {})

    def state(self) -> dict[str, Array]:
        return self._reordered(super().state(), self.games.blocks)

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(self._reordered(state, self.games.size // self.games.blocks))

    def _reordered(self, state: Mapping[str, Array], rows: int) -> dict[str, Array]:
        """A checkpoint deals the games out member by member, so any processes can share them."""
        order = torch.arange(self.games.size).view(rows, -1).T.flatten().numpy()
        return {
            name: array[order] if name.startswith(PER_GAME) and len(array) == len(order) else array
            for name, array in state.items()
        }
