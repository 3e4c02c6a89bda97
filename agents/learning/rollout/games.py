"""The games of a training run, as tensors."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents.learning.errors import DivergedError
from agents.learning.runtime.device import Hardware
from agents.learning.spec import TrainingSpec
from agents.policies import archive
from game_core.batch import Batch
from game_core.device_batch import DeviceBatch, choose_states, copy_states
from game_core.errors import IllegalMoveError
from game_core.streams import Purpose, Use, pick_each
from game_core.types import Array

FORFEIT = "forfeit"


class Shared(NamedTuple):
    """One piece of the games' memory, as a kernel takes it and as torch does."""

    array: Array
    tensor: Tensor


class TensorGames:
    """A batch of games, read and moved through tensors on the learner's device.

    Where the games lie on that device, the tensors are views, which the next step overwrites.
    Games on the host beside a learner on a GPU are copied instead.

    Attributes:
        batch: The games themselves. Their arrays are numpy's only if they are `on_host`.
        exploration: A random stream for each game, as kernels take it.
        seat_numbers: For each seat, a tensor that names it in every game.
        blocks: How many members learn, each from an equal block of the games.
        member: Whose each game is, [games].
        number: Its number among that member's `num_envs` games, in all processes, [games].
        episode_games: For how many games memory and partners last.
        played: How many games of its episode have ended, [games].
    """

    def __init__(
        self,
        batch: Batch | DeviceBatch,
        hardware: Hardware,
        learners: Sequence[int] = (0,),
        episode_games: int = 1,
    ) -> None:
        self.batch: Any = batch
        self.game, self.size, self.hardware = batch.game, batch.size, hardware
        self.device, self.on_host = hardware.device, isinstance(batch, Batch)
        game, size = self.game, self.size
        self._turn = {name: hardware.view(array) for name, array in vars(batch.turn).items()}
        self._seats = [self.share(np.full(size, seat)) for seat in range(game.players)]
        self.seat_numbers = [seats.tensor.to(self.device) for seats in self._seats]
        self._seen: dict[tuple[int | None, str], Shared] = {}
        self._privileged = self.share(np.zeros((size, game.privileged_layout.size), np.float32))
        self._weights = self.share(np.zeros((size, game.actions.size), np.float32))
        self._actions = self.share(np.zeros(size, np.int64))
        names = (*game.reported.values(), FORFEIT) if self.on_host else game.detail_types
        self._columns = {name: column for column, name in enumerate(dict.fromkeys(names))}
        self._details = self.share(np.zeros((size, len(self._columns)), np.float32))
        self.exploration = batch.device.copy_of(batch.spawn_streams(Use.EXPLORATION))
        self.blocks, each = len(learners), size // len(learners)
        self.member = torch.tensor(learners, device=self.device).repeat_interleave(each)
        self.number = torch.arange(size, device=self.device) % each + batch.first // self.blocks
        self.episode_games, self.played = episode_games, torch.zeros_like(self.number)

    @classmethod
    def dealt(cls, spec: TrainingSpec, size: int, on_host: bool, **options: Any) -> "TensorGames":
        """`size` games of a run, before their first move. `options` are those of `Batch`."""
        hardware = spec.hardware
        options |= {"encoding": spec.encoding, "seed": spec.seed, "purpose": Purpose.TRAINING}
        if on_host or not hardware.kernels:
            # On a CPU, torch's idle threads spin on the other cores.
            threads = 1 if hardware.device.type == "cpu" else hardware.threads
            batch: Batch | DeviceBatch = Batch(spec.game, size, threads=threads, **options)
        else:
            batch = DeviceBatch(spec.game, size, hardware.kernels, **options)
        batch.reset()
        return cls(batch, hardware, spec.population.learners, spec.episode_games)

    def share(self, array: Array) -> Shared:
        """A copy of a numpy array beside the games, for kernels and for torch."""
        copy = self.batch.device.copy_of(array)
        return Shared(copy, self.hardware.view(copy))

    @property
    def mover(self) -> Tensor:
        """The seat to move, [games]."""
        return self._turn["seat"].to(self.device)

    @property
    def action_mask(self) -> Tensor:
        """Its legal moves, [games, actions]."""
        return self._turn["action_mask"].to(self.device)

    @property
    def reward(self) -> Tensor:
        """What each seat received for the last move, [games, seats]."""
        return self._turn["reward"].to(self.device)

    @property
    def done(self) -> Tensor:
        """Whether the last move ended the game, or without autoreset an earlier one, [games]."""
        return self._turn["done"].to(self.device)

    @property
    def episode_done(self) -> Tensor:
        """Whether the last move ended the last game of an episode, [games]."""
        return self.done & (self.played == 0) if self.episode_games > 1 else self.done

    def require_legal_moves(self) -> None:
        """Raise if a game on a GPU has been given an illegal move, as one on the host did then."""
        if not self.on_host and self.batch.device.read(self.batch.illegal_moves).any():
            raise IllegalMoveError("the model or a method has chosen a move that is illegal")

    def details(self) -> dict[str, Tensor]:
        """The game's `reported` details and any forfeit. They hold where `done`."""
        columns = self._details.tensor.to(self.device).unbind(1)
        return dict(zip(self._columns, columns, strict=True))

    def observe(
        self, seat: int | None = None, encoding: str | None = None, finished: bool = False
    ) -> Tensor:
        """What one seat sees, by default the mover, [games, size].

        With `finished`, a game that is `done` shows its last position, and not the next deal.
        """
        batch, key = self.batch, (seat, encoding or self.batch.encoding)
        states = self._last_positions() if finished else batch.states
        if key == (None, batch.encoding) and not finished:
            return self._turn["observation"].to(self.device)
        if key not in self._seen:
            self._seen[key] = self.share(self.game.new_observations(self.size, key[1]))
        seats = batch.turn.seat if seat is None else self._seats[seat].array
        self.game.encode(states, seats, key[1], self._seen[key].array)
        return self._seen[key].tensor.to(self.device)

    def privileged(self) -> Tensor:
        """The game's privileged features, which the mover cannot see."""
        self.game.privileged(self.batch.states, self._privileged.array)
        return self._privileged.tensor.to(self.device)

    def sample(self, probabilities: Tensor, streams: Array) -> Tensor:
        """An action from each row, drawn with that game's random stream."""
        self._weights.tensor.copy_(probabilities)
        pick_each(self._weights.array, streams, self._actions.array)
        if self.on_host and self._actions.array.min() < 0:
            raise DivergedError("the probabilities of the moves are not numbers")
        return self._actions.tensor.to(self.device).clamp(min=0)  # On a GPU, the loss will tell.

    def step(self, actions: Tensor) -> None:
        """Make a move in each game."""
        self._actions.tensor.copy_(actions)
        if self.on_host:
            done = self.batch.step(self._actions.array).done
            for name, values in self.batch.details().items():
                if name in self._columns:
                    self._details.array[done, self._columns[name]] = values
        else:
            self.batch.advance(self._actions.array)
            self.game.write_details(self.batch.finished, self._details.array)
        if self.episode_games > 1:
            self.played.add_(self.done).remainder_(self.episode_games)

    def compile_kernels(self) -> None:
        """Play one other game, so that no budget in seconds pays for compiling."""
        games = self._alike(1, autoreset=True)
        games.privileged()
        games.observe(0, finished=self.episode_games > 1)
        while not games.done.item():
            games.step(games.sample(games.action_mask, games.exploration))

    def imagine(self, states: Array) -> "TensorGames":
        """Other games in copies of `states`, which stay finished once they end.

        Every call returns the same object, so a call ends the games of the one before.
        """
        copy_states(states, self._twin.batch.states)
        self._twin._turn["done"].zero_()
        self._twin.batch.show()
        return self._twin

    def _last_positions(self) -> Array:
        batch, out = self.batch, self._twin.batch.states
        finished = batch.variables()["finished"] if self.on_host else batch.finished
        choose_states(batch.turn.done, finished, batch.states, out)
        return out

    @functools.cached_property
    def _twin(self) -> "TensorGames":
        return self._alike(self.size, autoreset=False)

    def _alike(self, size: int, autoreset: bool) -> "TensorGames":
        kind: Any = (
            Batch if self.on_host else functools.partial(DeviceBatch, device=self.batch.device)
        )
        batch = kind(self.game, size, encoding=self.batch.encoding, autoreset=autoreset)
        batch.reset()
        return TensorGames(batch, self.hardware)

    def save(self, prefix: str, variables: Mapping[str, Any]) -> dict[str, Array]:
        """Copies of tensors, or of arrays beside the games, as a checkpoint names them."""
        return archive.by_field(prefix, {name: self._read(x) for name, x in variables.items()})

    def load(self, prefix: str, variables: Mapping[str, Any], state: Mapping[str, Array]) -> None:
        """Undo `save`."""
        for name, variable in variables.items():
            values = _filled(prefix, {name: self._read(variable)}, state)[name]
            if isinstance(variable, Tensor):
                variable.copy_(torch.from_numpy(values))
            else:
                self.batch.device.write(variable, values)

    def state(self, prefix: str) -> dict[str, Array]:
        """The games, their deals to come, and the `exploration` streams."""
        snapshot = self.batch.snapshot()
        del snapshot["rules"]  # The config has them, in a form that later releases can extend.
        return archive.by_field(prefix, snapshot) | self.save(prefix, self._variables())

    def restore(self, prefix: str, state: Mapping[str, Array]) -> None:
        """Continue from a `state`, if the rules can reach its games."""
        snapshot = self.batch.snapshot()
        rules = {"rules": snapshot.pop("rules")}
        self.batch.restore(_filled(prefix, snapshot, state) | rules, trusted=False)
        self.load(prefix, self._variables(), state)

    def _variables(self) -> dict[str, Any]:
        played = {"played": self.played} if self.episode_games > 1 else {}
        return {"streams": self.exploration} | played

    def _read(self, variable: Any) -> Array:
        if isinstance(variable, Tensor):
            return variable.numpy(force=True).copy()
        return self.batch.device.read(variable)


def _filled(prefix: str, arrays: dict[str, Array], state: Mapping[str, Array]) -> dict[str, Array]:
    for key, field in archive.by_field(prefix, arrays).items():
        field[:] = state[key]
    return arrays
