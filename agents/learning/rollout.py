"""Play games with the model in training, and keep what the update needs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from agents.learning import archive
from agents.learning.hardware import Hardware
from agents.learning.learner import DivergedError
from agents.learning.model import ActorCritic
from game_core.batch import Batch
from game_core.game import Game
from game_core.policy import Policy
from game_core.streams import Use, sample
from game_core.table import VACANT, Table
from game_core.types import Array


class Rollout:
    """A stretch of play, as [time, game] tensors. Those that describe a position have one more row.

    Attributes:
        own: Whether the model made the move, and not a partner.
        rewards, values: With a last axis of seats, or of length 1 for a team.
    """

    def __init__(self, games: Batch, turns: int, hardware: Hardware) -> None:
        def room(rows: int, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.zeros(rows, games.size, *shape, dtype=dtype, device=hardware.device)

        game, layout = games.game, games.layout
        accounts = 1 if game.cooperative else game.players
        stored = torch.uint8 if layout.dtype == np.uint8 else hardware.dtype
        self.turns = turns
        self.observations = room(turns + 1, layout.size, dtype=stored)
        self.action_masks = room(turns + 1, game.actions.size, dtype=torch.bool)
        self.privileged = room(turns + 1, game.privileged_layout.size)
        self.movers = room(turns + 1, dtype=torch.int64)
        self.values = room(turns + 1, accounts)
        self.actions = room(turns, dtype=torch.int64)
        self.log_probabilities = room(turns)
        self.own = room(turns, dtype=torch.bool)
        self.rewards = room(turns, accounts)
        self.done = room(turns, dtype=torch.bool)


class Collector:
    """Fills rollouts from a batch of games that run on from one rollout into the next.

    Without `partners`, the model plays every seat. With them it has one seat, and one partner has
    the others; seats and partners take turns from game to game.
    """

    def __init__(self, games: Batch, partners: Sequence[Policy] = ()) -> None:
        self.games = games
        index, players = np.arange(games.size), games.game.players
        seating = np.full((games.size, players), VACANT)
        self._home = index % players * bool(partners)  # The seat whose score is reported.
        if partners:
            seating[:] = (index // players % len(partners))[:, None]
            seating[index, self._home] = VACANT
        self._table = Table(games, partners, seating)
        self._streams = games.spawn_streams(Use.EXPLORATION)
        self._scores = np.zeros(games.size, np.float32)
        games.reset()
        _compile(games.game, games.encoding)

    @torch.no_grad()
    def collect(self, model: ActorCritic, rollout: Rollout, bomb_cost: float) -> dict[str, float]:
        """Fill `rollout`, and return the mean figures of the games that ended in it.

        `bomb_cost` is the share of a forfeit, such as the fireworks on the last life, that the
        rewards keep. At the full cost, a beginner would learn never to play a card.
        """
        games, everyone = self.games, np.arange(self.games.size)
        finished: dict[str, list[Array]] = defaultdict(list)
        for t in range(rollout.turns):
            log_probabilities = self._look(model, rollout, t)
            actions = self._table.choose()
            own = actions == VACANT
            # Not exp(), which is several times slower where it underflows, as on illegal moves.
            explored = sample(log_probabilities.softmax(-1).cpu().numpy(), self._streams)
            actions[own] = explored[own]
            turn = games.step(actions)

            details = games.details()
            rewards = turn.reward[:, : rollout.rewards.shape[-1]].copy()
            if "forfeit" in details:
                rewards[turn.done] += (1 - bomb_cost) * details["forfeit"][:, None]
            rollout.actions[t], rollout.own[t] = torch.from_numpy(actions), torch.from_numpy(own)
            rollout.rewards[t], rollout.done[t] = map(torch.from_numpy, (rewards, turn.done))
            rollout.log_probabilities[t] = log_probabilities[everyone, rollout.actions[t]]

            self._scores += turn.reward[everyone, self._home]
            finished["score"].append(self._scores[turn.done])
            self._scores[turn.done] = 0
            for name, key in games.game.reported.items():
                finished[name].append(details[key])
        self._look(model, rollout, rollout.turns)
        joined = {name: np.concatenate(parts) for name, parts in finished.items()}
        return {name: float(values.mean()) for name, values in joined.items() if len(values)}

    def _look(self, model: ActorCritic, rollout: Rollout, t: int) -> Tensor:
        """Store the position with its values, and return the log-probability of each move."""
        turn = self.games.turn
        rollout.observations[t] = torch.from_numpy(turn.observation)
        rollout.action_masks[t] = torch.from_numpy(turn.action_mask)
        rollout.privileged[t] = torch.from_numpy(self.games.privileged())
        rollout.movers[t] = torch.from_numpy(turn.seat)
        log_probabilities, features = model.actor(rollout.observations[t], rollout.action_masks[t])
        rollout.values[t] = model.values(features, rollout.privileged[t])
        if log_probabilities.sum().isnan():
            raise DivergedError("the move probabilities are not numbers")
        return log_probabilities

    def _fields(self, snapshot: Mapping[str, Array]) -> dict[str, Array]:
        """Views of all that a checkpoint stores, the games' part being those of `snapshot`."""
        # The config has the rules, in a form that later releases can extend.
        games = {name: array for name, array in snapshot.items() if name != "rules"}
        memories = {f"memory_{i}": memory for i, memory in enumerate(self._table.memories)}
        own = {"streams": self._streams, "scores": self._scores}
        partners = {"partner_streams": self._table.streams} | memories
        return archive.by_field("games", games | own | partners)

    def state(self) -> dict[str, Array]:
        return self._fields(self.games.snapshot())

    def restore(self, state: Mapping[str, Array]) -> None:
        snapshot = self.games.snapshot()
        for name, array in self._fields(snapshot).items():
            array[:] = state[name]
        self.games.restore(snapshot)


def _compile(game: Game, encoding: str) -> None:
    """Play one game, so that compiling its kernels is not charged to a budget in seconds."""
    games = Batch(game, 1, encoding=encoding)
    turn, streams = games.reset(), games.spawn_streams(Use.EXPLORATION)
    games.privileged()
    while not turn.done[0]:
        games.step(sample(turn.action_mask.astype(np.float32), streams))
