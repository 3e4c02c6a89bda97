"""A stretch of play, kept for the update."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils._pytree import tree_map

from agents.learning.model import Actor, Endings, Model, ObservationBatch
from agents.learning.spec import TrainingSpec
from agents.networks.base import Inputs
from agents.policies.fused import as_array, on_host
from agents.policies.inputs import Gather

# Neighbouring games are independent, so they can be shuffled in blocks, which copy much faster.
_BLOCK = 16
_LEAST_BLOCKS = 64  # In a minibatch, so that it still draws on every step.
_TIMELESS = "start", "seated"


def permutation(size: int, device: torch.device, rng: np.random.Generator) -> Tensor:
    """A random order, which is drawn on the device, so that nothing is sent there."""
    generator = torch.Generator(device).manual_seed(int(rng.integers(2**63)))
    return torch.randperm(size, generator=generator, device=device)


def keep(store: dict[str, Tensor], tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Copies of some tensors, which lie in the same place after every call, as graphs need."""
    for name, tensor in tensors.items():
        if name not in store:
            store[name] = tensor.new_empty(tensor.shape)
    return {name: store[name].copy_(tensor) for name, tensor in tensors.items()}


@dataclass(frozen=True, kw_only=True)
class Rollout:
    """Tensors of [time, game]. `batch`, `values` and `guests` have one more row, to bootstrap from.

    Attributes:
        batch: What the model was shown, but for its hidden states.
        observations: The movers' whole observations, if a loss may need them.
        start: The hidden states before the first step, [game, observer, size].
        endings: What a memory has seen between the games of an episode.
        values: The model's, with a last axis of value heads.
        actions, log_probabilities: The policy's actions, and how likely they were.
        own: The learner mask: whether the model made the move, and not a partner or a guest.
        seated: Whether a seat is free of partners, [game, seat].
        guests: Whether another member sat in each seat, if a method has seated any.
        member: The number of the member whose games they are, in a tensor of one element.
        rewards: Shaped, with a last axis of seats, or of length 1 for a team.
        done: Whether the move ended its episode, which by default is one game.
        returns: The return of each move, if a method supplies it.
        targets: What the methods have stored for the losses.
    """

    batch: ObservationBatch
    observations: Tensor | None = None
    start: Tensor
    endings: Endings | None = None
    values: Tensor
    actions: Tensor
    log_probabilities: Tensor
    own: Tensor
    seated: Tensor
    guests: Tensor | None = None
    member: Tensor = field(default_factory=lambda: torch.tensor(0))
    rewards: Tensor
    done: Tensor
    returns: Tensor | None = None
    targets: dict[str, Tensor] = field(default_factory=dict)

    @property
    def learner_seats(self) -> Tensor:
        """Whether the model played each seat, [time + 1, game, seat]."""
        seated = self.seated.expand(len(self.values), -1, -1)
        return seated if self.guests is None else seated & ~self.guests

    def blocks(self, count: int) -> dict[str, Any]:
        """The fields of a population's rollout, as views with a first axis of its learners."""

        def split(tensors: Any, axis: int) -> Any:
            return tree_map(lambda x: x.unflatten(axis, (count, -1)).movedim(axis, 0), tensors)

        present = {name: x for name, x in vars(self).items() if x is not None and name != "member"}
        blocks = {name: split(x, int(name not in _TIMELESS)) for name, x in present.items()}
        return blocks | {"member": self.member}

    @property
    def is_recurrent(self) -> bool:
        """Whether the network is trained through time, and so on whole games."""
        return self.start.shape[-1] > 0

    def minibatches(self, size: int, rng: np.random.Generator) -> Iterator["Rows"]:
        """All moves in parts of about `size`, in random order."""
        steps, games = self.done.shape
        block = math.gcd(_BLOCK, games, size) if size >= _BLOCK * _LEAST_BLOCKS else 1
        count = games if self.is_recurrent else steps * games // block
        return self.split(permutation(count, self.done.device, rng), size, block)

    def split(self, chosen: Tensor, size: int, block: int = 1) -> Iterator["Rows"]:
        """Blocks of moves, or games if it `is_recurrent`, in parts of about `size` moves."""
        if not self.is_recurrent:
            return (Rows(self, blocks, block) for blocks in chosen.split(size // block))
        steps, games = self.done.shape
        starts = games * torch.arange(steps, device=chosen.device)[:, None]
        parts = chosen.split(max(1, size // steps))
        return (Rows(self, (starts + part).flatten(), games=part) for part in parts)


@dataclass(frozen=True)
class Rows:
    """Some moves of a rollout, by their `indices` in time and games laid end to end.

    Attributes:
        block: How many neighbouring moves one index stands for.
        games: For a recurrent network, the games of which they are all the moves.
    """

    rollout: Rollout
    indices: Tensor
    block: int = 1
    games: Tensor | None = None

    def pick(self, stored: Tensor) -> Tensor:
        """Its rows of a [time, game] tensor."""
        if not stored.is_contiguous():  # A member's block, which flattening would copy whole.
            blocks = stored.unflatten(1, (-1, self.block))
            width = blocks.shape[1]
            return blocks[self.indices // width, self.indices % width].flatten(0, 1)
        blocks = stored.flatten(0, 1).unflatten(0, (-1, self.block))
        return blocks.index_select(0, self.indices).flatten(0, 1)

    def observations(self, actor: Actor) -> ObservationBatch:
        """With hidden states worked out afresh, so that gradients flow through them."""
        rollout, batch = self.rollout, self.rollout.batch.map(self.pick)
        if self.games is None:
            return batch
        games = self.games
        inputs = [part.unflatten(0, (-1, len(games))) for part in batch.inputs]
        endings = rollout.endings and tree_map(lambda x: x[:, games], rollout.endings)
        states = actor.unroll(inputs, rollout.start[games], rollout.done[:, games], endings)
        return batch._replace(states=states.flatten(0, 1))


class Buffer(dict[str, Tensor]):
    """A rollout's tensors by name. Each is made on its first use, and rewritten ever after.

    Attributes:
        batch: What the model is shown, with one more row than there are `steps`.
        targets: The methods' tensors.
    """

    def __init__(self, steps: int, games: int, model: Model, spec: TrainingSpec) -> None:
        hardware, self._endings = spec.hardware, list[Tensor]()
        self.steps, self._backend, network = steps, model.actor.backend, model.actor.architecture
        self._gather, self.targets = Gather(network.columns), dict[str, Tensor]()
        inputs = hardware.dtype if network.is_portable else torch.float32
        inputs = torch.uint8 if network.layout.dtype == np.uint8 else inputs

        def room(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.zeros(steps + 1, games, *shape, dtype=dtype, device=hardware.device)

        self.batch = ObservationBatch(
            inputs=[room(model.observers, *shape, dtype=inputs) for shape in self._gather.shapes],
            action_masks=room(network.action_count, dtype=torch.bool),
            privileged=room(network.game.privileged_layout.size),
            movers=room(dtype=torch.int64),
            states=room(model.observers, 0),
            context=room(spec.context_size) if spec.context_size else None,
        )

    def show(self, t: int, observations: Tensor, *others: Tensor) -> ObservationBatch:
        """Fill a row of `batch` from whole observations, masks, privileged features and movers."""
        row = self.batch.map(lambda stored: stored[t])
        for place, tensor in zip(row[1:4], others, strict=True):
            place.copy_(tensor)
        self._fill(row.inputs, observations)
        return row

    def show_ending(self, t: int, observations: Tensor) -> Inputs:
        """Fill a row of the rollout's `endings`."""
        self._endings = self._endings or [torch.zeros_like(part) for part in self.batch.inputs]
        self._fill(row := [part[t] for part in self._endings], observations)
        return row

    def store(self, t: int, **rows: Tensor) -> None:
        self._write(self, t, rows)

    def store_targets(self, t: int, rows: Mapping[str, Tensor]) -> None:
        self._write(self.targets, t, rows)

    def rollout(self, member: Tensor) -> Rollout:
        moves = "observations", "actions", "log_probabilities", "own", "rewards", "done", "returns"
        stored: dict[str, Any] = {name: self[name][:-1] for name in moves if name in self}
        stored |= {name: self.get(name) for name in (*_TIMELESS, "values", "guests")}
        if self._endings:
            stored["endings"] = Endings([x[:-1] for x in self._endings], self["between"][:-1])
        targets = {name: target[:-1] for name, target in self.targets.items()}
        return Rollout(batch=self.batch, member=member, targets=targets, **stored)

    def _fill(self, inputs: Inputs, observations: Tensor) -> None:
        if on_host(observations):
            self._gather.into([as_array(part) for part in inputs], observations.numpy())
        else:
            for place, part in zip(inputs, self._backend.inputs(observations), strict=True):
                place.copy_(part)

    def _write(self, tensors: dict[str, Tensor], t: int, rows: Mapping[str, Tensor]) -> None:
        for name, row in rows.items():
            if name not in tensors:
                tensors[name] = row.new_zeros(self.steps + 1, *row.shape)
            tensors[name][t] = row
