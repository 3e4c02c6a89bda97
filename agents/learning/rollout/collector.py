"""Play games with the model in training."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from agents.learning.learner import DivergedError
from agents.learning.methods.off_belief import Belief, imagine
from agents.learning.model import Model, Position
from agents.learning.rollout import returns as credit
from agents.learning.rollout.buffer import Rollout
from agents.learning.rollout.games import TrainingTable
from agents.learning.rollout.observations import Senses
from agents.learning.runtime.device import Hardware
from agents.learning.settings import RolloutConfig
from game_core.batch import Batch
from game_core.game import Game
from game_core.policy import Policy
from game_core.streams import Use, sample
from game_core.table import VACANT
from game_core.types import Array


class Collector:
    """Fills a rollout from a batch of games that run on from one update into the next.

    Without `partners`, the model plays every seat. With them it has one seat, and one partner has
    the others; seats and partners take turns from game to game. With a `belief`, each move also
    gets the return of Off-Belief Learning.
    """

    def __init__(
        self,
        games: Batch,
        model: Model,
        config: RolloutConfig,
        hardware: Hardware,
        partners: Sequence[Policy] = (),
        other_play: bool = False,
        belief: Belief | None = None,
    ) -> None:
        self._games, self._model, self._config, self._belief = games, model, config, belief
        index = hardware.peers.rank * games.size + np.arange(games.size)
        players = games.game.players
        seating = np.full((games.size, players), VACANT)
        self._home = index % players * bool(partners)  # The seat whose score is reported.
        if partners:
            seating[:] = (index // players % len(partners))[:, None]
            seating[np.arange(games.size), self._home] = VACANT
        self._table = TrainingTable(games, partners, seating)
        self._senses = Senses(games, model, hardware, other_play)
        self._scores = np.zeros(games.size, np.float32)
        self.rollout = Rollout(model, games.size, config.turns, self._senses.dtype, hardware.device)
        self.rollout.seated[:] = torch.from_numpy(seating == VACANT)
        self._memories = torch.zeros_like(self.rollout.start)
        _compile(games.game, games.encoding)

    @torch.no_grad()
    def collect(self, progress: float) -> dict[str, float]:
        """Fill `rollout`, and return the mean figures of the games that ended in it."""
        games, rollout, everyone = self._games, self.rollout, np.arange(self._games.size)
        finished: dict[str, list[Array]] = defaultdict(list)
        bomb_cost = self._config.bomb_cost.at(progress)
        rollout.start[:] = self._memories
        for t in range(rollout.turns):
            position, probabilities = self._look(t, progress)
            chosen = sample(probabilities, self._table.exploration)
            moves = self._table.choose()
            own = moves == VACANT
            moves[own] = self._senses.true_moves(chosen, games.turn.seat)[own]
            if self._belief:
                rollout.imagined[t] = self._imagine(self._belief, position, moves, progress)
            self._senses.step(moves, own, probabilities)

            turn, details = games.turn, games.details()
            rewards = credit.softened(turn.reward, turn.done, details, bomb_cost)
            rollout.rewards[t] = torch.from_numpy(rewards[:, : rollout.rewards.shape[-1]])
            rollout.actions[t], rollout.own[t] = map(torch.from_numpy, (chosen, own))
            rollout.log_probabilities[t] = torch.from_numpy(probabilities[everyone, chosen]).log()
            rollout.done[t] = torch.from_numpy(turn.done)
            self._memories = position.memories * ~rollout.done[t, :, None, None]

            self._scores += turn.reward[everyone, self._home]
            finished["score"].append(self._scores[turn.done])
            self._scores[turn.done] = 0
            for name, key in games.game.reported.items():
                finished[name].append(details[key])
        self._look(rollout.turns, progress)
        joined = {name: np.concatenate(parts) for name, parts in finished.items()}
        return {name: float(values.mean()) for name, values in joined.items() if len(values)}

    def _look(self, t: int, progress: float) -> tuple[Position, Array]:
        """Keep the position with its values, and return it with the probability of each move."""
        position = self._senses.perceive(self._memories)
        probabilities, values = self._model.decide(position, progress)
        if (probabilities.sum() + values.sum()).isnan():
            raise DivergedError("the move probabilities or the values are not numbers")
        self.rollout.keep(t, position, values)
        return position, probabilities.cpu().numpy()

    def _imagine(self, belief: Belief, position: Position, moves: Array, progress: float) -> Tensor:
        streams = self._table.exploration
        states = belief.redraw(self._games, streams)
        return imagine(
            states, moves, position, self._model, self._senses, self._config, progress, streams
        )

    def _variables(self) -> dict[str, Array]:
        memories = (
            {"network_memory": self._memories.cpu().numpy()} if self._memories.numel() else {}
        )
        return {"scores": self._scores} | self._senses.variables() | memories

    def state(self) -> dict[str, Array]:
        return self._table.state("games", self._variables())

    def restore(self, state: Mapping[str, Array]) -> None:
        variables = self._variables()
        self._table.restore("games", variables, state)
        self._senses.require_sound()
        if "network_memory" in variables:
            self._memories[:] = torch.from_numpy(variables["network_memory"])


def _compile(game: Game, encoding: str) -> None:
    """Play one game, so that compiling its kernels is not charged to a budget in seconds."""
    games = Batch(game, 1, encoding=encoding)
    turn, streams = games.reset(), games.spawn_streams(Use.EXPLORATION)
    games.privileged()
    while not turn.done[0]:
        games.step(sample(turn.action_mask.astype(np.float32), streams))
