"""Code that only the host can run: what it is, and how it meets the collector's tensors."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from agents.learning.rollout.games import TensorGames
from agents.learning.spec import TrainingSpec
from agents.networks import Architecture
from agents.policies.trained import TrainedPolicy
from game_core.device_batch import why_not_on_gpu
from game_core.errors import InputError
from game_core.game import CHEATING
from game_core.policy import Policy
from game_core.table import Table
from game_core.types import Array, Bools, Ints


def host_code(spec: TrainingSpec) -> Iterator[str]:
    """The parts of a run that keep its games off the learner's device."""
    if not spec.hardware.kernels:
        is_cuda = spec.hardware.device.type == "cuda"
        yield "the lack of hanalab's `cuda` extra" if is_cuda else "a device that is not CUDA's"
    yield from _host_parts(spec.network)
    for partner in spec.partners:
        if partner.policy and not plays_on_gpu(partner.policy):
            yield f"the partner {type(partner.policy).__name__}"
    yield from (f"the reward {name!r}" for name in spec.rewards)
    yield from (type(method).__name__ for method in spec.methods if method.needs_host)


def plays_on_gpu(policy: Policy) -> bool:
    """Whether it is a plain trained network, with no part that needs the host."""
    return type(policy) is TrainedPolicy and not any(_host_parts(policy.network))


def _host_parts(network: Architecture) -> Iterator[str]:
    if part := why_not_on_gpu(network.game, network.encoding):
        yield part
    if network.is_portable and network.body.needs_host:
        yield f"the network {network.config.kind!r}"


class HostAgents:
    """Any policies, at games on the host. `seats` holds an index into them for each seat.

    The seats of a policy that is `alike` start each game from one random stream, so that they draw
    the same habits.

    Attributes:
        probabilities: What the last `act` drew each of their moves from, [games, actions].
    """

    def __init__(
        self,
        games: TensorGames,
        policies: Sequence[Policy],
        seats: Ints,
        alike: Sequence[Policy] = (),
    ) -> None:
        self._games, self.policies = games, policies
        self._table = Table(games.batch, policies, seats, episode_games=games.episode_games)
        self._drawn_from = games.share(np.zeros(games.action_mask.shape, np.float32))
        indices = [i for i, policy in enumerate(policies) if any(policy is x for x in alike)]
        self._is_alike = np.isin(seats, indices)
        self._share_streams(self._is_alike)

    @property
    def probabilities(self) -> Tensor:
        return self._drawn_from.tensor.to(self._games.device)

    def act(self) -> Tensor:
        """The move of each game in which one of them is to move. Call it in every position."""
        self._share_streams(self._is_alike & self._games.batch.turn.done[:, None])
        actions = self._table.choose(probabilities=self._drawn_from.array)
        return torch.from_numpy(actions).to(self._games.device)

    def state(self, prefix: str) -> dict[str, Array]:
        return self._games.save(prefix, self._variables())

    def restore(self, prefix: str, state: Mapping[str, Array]) -> None:
        self._games.load(prefix, self._variables(), state)
        table, batch = self._table, self._games.batch
        # The table has yet to count the games that the last move ended.
        played = self._games.played.numpy(force=True) - batch.turn.done
        table.games_played[:] = played % self._games.episode_games
        in_play = ~batch.turn.done[:, None]  # The others' notes are blanked before use.
        for index, (policy, memory) in enumerate(zip(self.policies, table.memories, strict=True)):
            rows, seats = np.nonzero((table.seating == index) & in_play)
            if not policy.could_remember(memory[rows, seats], batch.states[rows]).all():
                raise InputError(f"{type(policy).__name__} has an impossible memory")

    def _share_streams(self, where: Bools) -> None:
        """Give these seats the stream of the first of them at their table."""
        streams, (rows, seats) = self._table.streams, np.nonzero(where)
        streams[rows, seats] = streams[rows, where[rows].argmax(axis=1)]

    def _variables(self) -> dict[str, Array]:
        memories = {f"memory_{i}": memory for i, memory in enumerate(self._table.memories)}
        return {"partner_streams": self._table.streams} | memories


class RewardFunctions:
    """The config's `rewards`: functions of the states before and after some moves, and of those."""

    def __init__(self, functions: Mapping[str, Callable[[Array, Array, Ints], ArrayLike]]) -> None:
        self._functions = functions

    def remember(self, games: TensorGames) -> Array | None:
        """A copy of the states before a move, if there is any function to read it."""
        return games.batch.states.repeat(1) if self._functions else None

    def earned(self, games: TensorGames, before: Array, actions: Tensor) -> Tensor:
        """For the moves just made, [games, seats]. Among opponents, one number is the mover's."""
        batch, rewards = games.batch, np.zeros((games.size, games.game.players), np.float32)
        after, ended = batch.states.repeat(1), np.flatnonzero(batch.turn.done)
        after[ended] = batch.observe(encoding=CHEATING, games=ended, finished=True)
        moved = np.flatnonzero(~before["done"])
        arguments = [array.take(moved) for array in (before, after, actions.numpy(force=True))]
        for argument in arguments:
            argument.flags.writeable = False
        size, cooperative = len(moved), games.game.cooperative
        shapes = [(size,)] if cooperative else [(size,), (size, games.game.players)]
        for name, function in self._functions.items() if size else ():
            extra = np.asarray(function(*arguments))
            if extra.shape not in shapes:
                raise InputError(
                    f"for {size} moves, the reward {name!r} must have shape "
                    f"{' or '.join(map(str, shapes))}, not {extra.shape}"
                )
            if extra.dtype.kind not in "biuf" or not np.isfinite(extra).all():
                raise InputError(f"the reward {name!r} must be finite numbers")
            if extra.ndim == 1 and not cooperative:
                rewards[moved, before["seat"][moved]] += extra
            else:
                rewards[moved] += extra.reshape(size, -1)
        return torch.from_numpy(rewards).to(games.device)
