"""Behaviour cloning: learn to make the moves of recorded players."""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from agents.learning.algorithm import Algorithm
from agents.learning.hanabi.demonstrations import read_games, split_by_deck
from agents.learning.minibatch import Minibatch
from agents.learning.model import Actor
from agents.learning.settings import CloneConfig
from agents.learning.spec import TrainingSpec
from agents.policies.trained import TrainedPolicy
from game_core.errors import InputError
from game_core.records.record import GameRecord, first_places, positions, seats_of, to_arrays
from game_core.types import Array, Ints

_MINIBATCHES = 16  # In an update.
_SELECTION_MOVES = 4096  # They are scored after every update, which more would slow.
_CHUNK = 8192


class Cloning(Algorithm[nn.ModuleDict]):
    """Cross-entropy on recorded moves.

    A few thousand games are soon learnt by heart, so the policy is the one that did best on games
    kept for selection. Other games again are held out, only to report how well it imitates.
    """

    def __init__(self, spec: TrainingSpec, config: CloneConfig) -> None:
        self._config, layout, group = config, spec.layout, spec.hardware.group
        records = read_games(spec.game, config.records)
        self._starts, observers = (
            first_places(records),
            1 + spec.game.players * bool(spec.network.state_size),
        )
        size = int(self._starts[-1]) * observers * layout.size * layout.dtype.itemsize
        spec.hardware.require_memory(size, "give fewer clone.records")
        moves = to_arrays(records, spec.encoding)
        imitated = seats_of(records, config.players, "clone.players")[moves.record, moves.seat]
        self._training, selection, self._held_out = split_by_deck(
            records, moves.record, imitated, config.held_out, spec.seed
        )
        self._selection = selection[:_SELECTION_MOVES]
        self._examples = [
            torch.from_numpy(array)
            for array in (moves.observation, moves.action_mask, moves.action)
        ]
        self._record, self._seat = moves.record, moves.seat
        self._seen = _seen_by_all(records, spec) if spec.network.state_size else None
        digest = hashlib.sha256(moves.action.tobytes() + self._training.tobytes()).digest()
        self._digest = np.frombuffer(digest, np.uint8)
        if any(part["own"].tobytes() != digest for part in group.gather({"own": self._digest})):
            raise InputError("the processes of one run found different games in clone.records")
        share = group.share(config.minibatch, "clone.minibatch")
        self._own_rows = slice(group.rank * share, (group.rank + 1) * share)

        super().__init__(spec, nn.ModuleDict({"actor": Actor(spec.network)}))
        self._best, self._best_loss = self.actor.backend.weights(), np.inf

    def learn(self, progress: float) -> None:
        rng = self.rng()
        self.actor.train()
        for _ in range(_MINIBATCHES):
            rows = self._draw(rng)
            batch = self._predict(self.actor, rows[self._own_rows], progress)
            loss = -batch.log_probability.mean()
            self.log("learning/loss", loss)
            self.optimize(loss, batch)
            self.steps += len(rows)
        selection_loss, accuracy = self._score(self.actor.eval(), self._selection)
        if selection_loss < self._best_loss:
            self._best, self._best_loss = self.actor.backend.weights(), selection_loss
        self.log("selection/loss", selection_loss)
        self.log("selection/accuracy", accuracy)

    def assessment(self) -> dict[str, float]:
        best = Actor.frozen(self.policy()).to(self.spec.hardware.device)
        loss, accuracy = self._score(best, self._held_out)
        return {
            "held_out_accuracy": accuracy,
            "held_out_loss": loss,
            "held_out_moves": len(self._held_out),
        }

    def policy(self) -> TrainedPolicy:
        return TrainedPolicy(self.spec.network, self._best)

    def state(self) -> dict[str, Array]:
        best = {f"best.{name}": weight for name, weight in self._best.items()}
        progress = {"best_loss": np.array([self._best_loss]), "records": self._digest}
        return super().state() | best | progress

    def restore(self, state: Mapping[str, Array]) -> None:
        if not np.array_equal(state["records"], self._digest):
            raise InputError("the games in clone.records have changed since the run began")
        super().restore(state)
        self._best = {name: state[f"best.{name}"] for name in self._best}
        self._best_loss = state["best_loss"].item()

    def _draw(self, rng: np.random.Generator) -> Ints:
        """A minibatch's moves. A recurrent network gets whole games."""
        if self._seen is None:
            return rng.choice(self._training, self._config.minibatch)
        order = rng.permutation(len(self._starts))[self._record[self._training]]
        return np.resize(self._training[order.argsort(kind="stable")], self._config.minibatch)

    def _predict(self, actor: Actor, rows: Ints, progress: float) -> Minibatch:
        hardware = self.spec.hardware
        observations, masks, actions = (x[rows].to(hardware.device) for x in self._examples)
        with hardware.autocast():
            states = None if self._seen is None else self._recall(actor, self._seen, rows)
            logits, features = actor.backend(actor.backend.inputs(observations), states)
        return Minibatch(masks, actions, logits, features, progress, lambda: observations)

    def _recall(self, actor: Actor, seen: Tensor, rows: Ints) -> Tensor:
        """The mover's recurrent state at each of some moves, unrolled from its game's start."""
        players, device = seen.shape[1], self.spec.hardware.device
        starts = self._starts[self._record[rows]]
        sequences, column = np.unique(starts * players + self._seat[rows], return_inverse=True)
        firsts, seats = np.divmod(sequences, players)
        # A short game runs on into the next, whose states nobody reads.
        places = np.minimum(firsts + np.arange((rows - starts).max() + 1)[:, None], len(seen) - 1)
        inputs = actor.backend.inputs(seen[places, seats].to(device)[:, :, None])
        blank = torch.zeros(len(sequences), 1, actor.architecture.state_size, device=device)
        return actor.unroll(inputs, blank)[rows - starts, column, 0]

    @torch.no_grad()
    def _score(self, actor: Actor, rows: Ints) -> tuple[float, float]:
        """The mean cross-entropy, and the share of moves that were the likeliest."""
        loss, right, rows = 0.0, 0.0, np.sort(rows)  # So that few games make a chunk.
        for start in range(0, len(rows), _CHUNK):
            batch = self._predict(actor, rows[start : start + _CHUNK], progress=1)
            loss -= batch.log_probability.sum().item()
            right += (batch.log_probabilities.argmax(1) == batch.action).sum().item()
        return loss / len(rows), right / len(rows)


def _seen_by_all(records: Sequence[GameRecord], spec: TrainingSpec) -> Tensor:
    """What each seat observed before each move, [moves, seats, size]."""
    shape = first_places(records)[-1], spec.game.players, spec.layout.size
    seen = np.empty(shape, spec.layout.dtype)
    for games, rows, _, places in positions(records, spec.encoding):
        for seat in range(spec.game.players):
            seen[places, seat] = games.observe(seat, games=rows)
    return torch.from_numpy(seen)
