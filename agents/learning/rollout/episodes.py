"""Whole games of self-play for off-policy algorithms, kept as moves and seen again by replaying."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.model import Actor, Model, ObservationBatch
from agents.learning.rollout.collector import Collector, Explore
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.method import Decision, Method
from agents.learning.settings import EpisodeConfig, Progress
from agents.learning.spec import TrainingSpec
from game_core.batch import Batch
from game_core.streams import Purpose, spawn_numbered
from game_core.types import Array, Ints

_MAX_MOVES = 80  # Of a game that states no `longest_game`.
_Kind = TypeVar("_Kind", bound=Collector)

Episodes = dict[str, Array]
"""Arrays with a row for each game: its `number`, which fixes its deck and all else that is drawn
for it; its `length`; its `actions` and the `greedy` ones, as the model names them; and the
`returns` of its moves, if a method supplies them."""


@dataclass(frozen=True)
class Replayed:
    """Episodes as the model meets them, in tensors of [time, game].

    Attributes:
        batch: What it is shown, but for its recurrent states.
        live: Whether the game has a move at that time. Everything else is padding where not.
        actions: The moves as it names them.
        rewards: The team's, and 0 where not `live`.
        returns: The return of each move, if a method has supplied it.
        observations: The movers' whole observations.
        targets: What the losses have stored of each move.
    """

    batch: ObservationBatch
    live: Tensor
    actions: Tensor
    rewards: Tensor
    returns: Tensor | None
    observations: Tensor
    targets: dict[str, Tensor]

    def shown_to(self, actor: Actor) -> ObservationBatch:
        """The `live` positions, with the actor's recurrent states unrolled from the deal."""
        shape = *self.batch.states.shape[1:-1], actor.architecture.state_size
        states = actor.unroll(self.batch.inputs, torch.zeros(shape, device=self.live.device))
        return self.batch._replace(states=states).map(lambda x: x[self.live])


class EpisodeRunner:
    """Plays a team's games to their ends, and replays them, under the config's methods.

    Args:
        spec: The run.
        model: Whose inputs it builds.
        config: The algorithm's options.
        losses: The algorithm's. Those that follow the games do so in each replay.

    Attributes:
        max_moves: Where a game is cut off, as if it had ended. By default the rules say.
    """

    def __init__(
        self, spec: TrainingSpec, model: Model, config: EpisodeConfig, losses: Mapping[str, Any]
    ) -> None:
        self._spec, self._model, self._config = spec, model, config
        self._judges = [method for method in spec.methods if method.supplies_returns]
        self._followers = [loss for loss in losses.values() if isinstance(loss, Method)]
        self._size = spec.hardware.group.share(config.num_envs, f"{spec.name}.num_envs")
        self.max_moves = config.max_moves or spec.game.longest_game or _MAX_MOVES
        self._rest()

    @property
    def supplies_returns(self) -> bool:
        """Whether a method, such as Off-Belief Learning, works out each move's return."""
        return bool(self._judges)

    def blank(self, size: int) -> Episodes:
        """Room for so many episodes."""
        shape, action = (size, self.max_moves), np.min_scalar_type(self._spec.action_count)
        episodes: Episodes = {key: np.zeros(size, np.int64) for key in ("number", "length")}
        episodes |= {key: np.zeros(shape, action) for key in ("actions", "greedy")}
        return episodes | ({"returns": np.zeros(shape, np.float32)} if self._judges else {})

    @torch.no_grad()
    def play(self, first: int, explore: Explore, progress: float) -> tuple[Episodes, Episodes]:
        """This process's share of the `num_envs` games from number `first` on, and their metrics.

        Args:
            first: Use each number once.
            explore: Takes a batch of all those games, finished ones too, and `progress`. It returns
                the probability of each action, and each observer's value.
            progress: The spent share of the budget.
        """
        spec, episodes = self._spec, self.blank(self._size)
        episodes["number"][:] = first + spec.hardware.group.rank * self._size
        episodes["number"] += np.arange(self._size)
        collector = self._deal(episodes["number"], spec.methods, Collector, steps=1)
        collector.explore, games = explore, collector.games.batch
        for t in range(self.max_moves):
            episodes["length"] += ~games.turn.done
            decision = collector.step(0, progress)
            episodes["actions"][:, t] = decision.policy_actions.cpu()
            episodes["greedy"][:, t] = decision.probabilities.argmax(1).cpu()
            if self._judges:
                episodes["returns"][:, t] = collector.buffer["returns"][0].cpu()
            if games.turn.done.all():
                break
        details = games.details()
        metrics = {name: details[key] for name, key in games.game.reported.items()}
        return episodes, {"score": games.turn.score, **metrics}

    @torch.no_grad()
    def replay(self, episodes: Episodes, progress: float) -> Replayed:
        """What the model was shown in some episodes, with their shaped rewards as of now."""
        methods = [m for m in (*self._spec.methods, *self._followers) if not m.supplies_returns]
        length = int(episodes["length"].max())

        def by_time(name: str, dtype: torch.dtype) -> Tensor:
            return torch.tensor(episodes[name].T[:length]).to(self._spec.hardware.device, dtype)

        actions, greedy = by_time("actions", torch.int64), by_time("greedy", torch.int64)
        replayer = self._deal(episodes["number"], methods, _Replayer, steps=length)
        for t in range(length):
            replayer.recorded = actions[t], greedy[t]
            replayer.step(t, progress)
        stored = replayer.buffer
        live = torch.tensor(np.arange(length)[:, None] < episodes["length"], device=actions.device)
        return Replayed(
            batch=stored.batch.map(lambda rows: rows[:-1]),
            live=live,
            actions=actions,
            rewards=stored["rewards"][:-1, :, 0],
            returns=by_time("returns", torch.float32) if self._judges else None,
            observations=stored["observations"][:-1],
            targets={name: rows[:-1] for name, rows in stored.targets.items()},
        )

    def state(self) -> dict[str, Array]:
        """What the methods have learnt. No game runs on from one update into the next."""
        self._rest()
        return {name: x for method in self._judges for name, x in method.state().items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        """Continue from a `state`."""
        self._rest()
        for method in self._judges:
            method.restore(state)

    def _rest(self) -> None:
        self._deal(np.arange(self._size), self._spec.methods, Collector, steps=0)

    def _deal(
        self, numbers: Ints, methods: Sequence[Method], kind: type[_Kind], steps: int
    ) -> _Kind:
        spec = replace(self._spec, methods=methods, partners=(), rewards={})
        batch = _NumberedGames(spec, numbers)
        batch.reset()
        games, keep_observations = TensorGames(batch, spec.hardware), kind is _Replayer
        return kind(games, self._model, self._config, spec, steps, keep_observations)


class _Replayer(Collector):
    """It makes the `recorded` moves, which come with the greedy ones, and asks no model."""

    recorded: tuple[Tensor, Tensor]

    def act(self, batch: ObservationBatch, hidden: Tensor, progress: Progress) -> Decision:
        actions, greedy = self.recorded
        certainty = functional.one_hot(greedy, batch.action_masks.shape[1]).float()
        return Decision(
            batch, certainty, certainty[:, :0], actions, self.to_game(actions, batch.movers)
        )


class _NumberedGames(Batch):
    """A run's games of some numbers, in any order. Each is the same whenever it is dealt."""

    def __init__(self, spec: TrainingSpec, numbers: Ints) -> None:
        self._numbers = numbers
        super().__init__(
            spec.game, len(numbers), encoding=spec.encoding, seed=spec.seed, autoreset=False
        )

    def spawn_streams(self, *path: int) -> Array:
        return spawn_numbered(self._numbers, self._seed, Purpose.TRAINING, *path)
