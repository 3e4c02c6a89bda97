"""Whole games of self-play for off-policy algorithms, kept as moves and seen again by replaying."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.learning.model import Actor, Model, ObservationBatch
from agents.learning.rollout.method import Decision, Method
from agents.learning.rollout.observations import ObservationBuilder
from agents.learning.rollout.shaping import RewardShaping
from agents.learning.rollout.stepper import Explore, Stepper
from agents.learning.settings import EpisodeConfig
from agents.learning.spec import TrainingSpec
from game_core.batch import Batch
from game_core.streams import Purpose, Use, spawn_numbered
from game_core.table import VACANT
from game_core.types import Array, Ints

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
        targets: What the losses have noted of each move.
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
    """

    def __init__(
        self, spec: TrainingSpec, model: Model, config: EpisodeConfig, losses: Mapping[str, Any]
    ) -> None:
        self._spec, self._model, self._config = spec, model, config
        self._judges = [method for method in spec.methods if method.supplies_returns]
        self._followers = [loss for loss in losses.values() if isinstance(loss, Method)]
        self._size = spec.hardware.group.share(config.num_envs, f"{spec.name}.num_envs")
        self._rest()

    @property
    def supplies_returns(self) -> bool:
        """Whether a method, such as Off-Belief Learning, works out each move's return."""
        return bool(self._judges)

    def blank(self, size: int) -> Episodes:
        """Room for so many episodes."""
        shape, action = (size, self._config.max_moves), np.min_scalar_type(self._spec.action_count)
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
        stepper = self._deal(episodes["number"], spec.methods, explore)
        games, batch = stepper.games, stepper.builder.new_batch()
        shape = self._size, self._model.observers, spec.network.state_size
        recurrent, nobody = torch.zeros(shape, device=spec.hardware.device), _vacant(games)
        for t in range(self._config.max_moves):
            shown, _ = stepper.builder.build(batch, recurrent)
            decision = stepper.draw(shown, games.turn.seat, *explore(shown, progress))
            step, recurrent = stepper.prepare(decision, nobody, progress), shown.states
            episodes["length"] += ~games.turn.done
            episodes["actions"][:, t] = decision.named
            episodes["greedy"][:, t] = decision.probabilities.argmax(1)
            for method in self._judges:
                episodes["returns"][:, t] = method.returns(step).cpu().numpy()
            _, details = stepper.make(step)
            if games.turn.done.all():
                break
        metrics = {name: details[key] for name, key in games.game.reported.items()}
        return episodes, {"score": games.turn.score, **metrics}

    @torch.no_grad()
    def replay(self, episodes: Episodes, progress: float) -> Replayed:
        """What the model was shown in some episodes, and what it is paid for them by now."""
        methods = [m for m in (*self._spec.methods, *self._followers) if not m.supplies_returns]
        stepper = self._deal(episodes["number"], methods, self._model.explore)
        games, builder, length = stepper.games, stepper.builder, int(episodes["length"].max())
        batch, everyone = builder.new_batch(length), np.arange(games.size)
        actions = episodes["actions"].T[:length].astype(np.int64)
        certainties = np.eye(self._spec.action_count, dtype=np.float32)
        rewards, observations, noted = [], [], defaultdict(list)
        for t, named in enumerate(actions):
            shown = batch.map(lambda stored, t=t: stored[t])  # type: ignore[misc]
            seen, movers = builder.fill(shown), games.turn.seat
            observations.append(seen[everyone, movers % seen.shape[1]])
            greedy, moves = certainties[episodes["greedy"][:, t]], builder.to_game(named, movers)
            decision = Decision(shown, greedy, torch.empty(0), named, moves)
            step = stepper.prepare(decision, _vacant(games), progress)
            for method in methods:
                for name, target in method.targets(step).items():
                    noted[name].append(target)
            rewards.append(stepper.make(step)[0][:, 0])

        def tensor(steps: Array | list[Array]) -> Tensor:
            return torch.from_numpy(np.asarray(steps)).to(self._spec.hardware.device)

        live = tensor(np.arange(length)[:, None] < episodes["length"])
        return Replayed(
            batch=batch,
            live=live,
            actions=tensor(actions),
            rewards=tensor(rewards) * live,
            returns=tensor(episodes["returns"].T[:length]) if self._judges else None,
            observations=tensor(observations),
            targets={name: tensor(steps) for name, steps in noted.items()},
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
        self._deal(np.arange(self._size), self._spec.methods, self._model.explore)

    def _deal(self, numbers: Ints, methods: Sequence[Method], explore: Explore) -> Stepper:
        spec, config, games = self._spec, self._config, _NumberedGames(self._spec, numbers)
        games.reset()
        for method in methods:
            method.attach(games, spec)
        builder = ObservationBuilder(games, self._model, spec.hardware, methods)
        shaping = RewardShaping(spec.game.cooperative, config.bomb_cost, {})
        streams = games.spawn_streams(Use.EXPLORATION)
        return Stepper(games, builder, methods, explore, shaping, config.gamma, streams)


class _NumberedGames(Batch):
    """A run's games of some numbers, in any order. Each is the same whenever it is dealt."""

    def __init__(self, spec: TrainingSpec, numbers: Ints) -> None:
        self._numbers = numbers
        super().__init__(
            spec.game, len(numbers), encoding=spec.encoding, seed=spec.seed, autoreset=False
        )

    def spawn_streams(self, *path: int) -> Array:
        return spawn_numbered(self._numbers, self._seed, Purpose.TRAINING, *path)


def _vacant(games: Batch) -> Ints:
    return np.full(games.size, VACANT)
