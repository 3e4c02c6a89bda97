"""Behaviour cloning: learn to make the moves of recorded players."""

import hashlib
from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from agents.learning.algorithm import Algorithm
from agents.learning.hanabi.demonstrations import imitated_seats, read_games, split_by_deck
from agents.learning.minibatch import Minibatch
from agents.learning.model import Actor
from agents.learning.settings import CloneConfig
from agents.learning.spec import TrainingSpec
from agents.policies.trained import TrainedPolicy
from game_core.errors import InputError
from game_core.records.record import first_places, to_arrays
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
        if spec.network.state_size:
            raise InputError("clone learns from single moves, so its network cannot be recurrent")
        self._config, layout, group = config, spec.layout, spec.hardware.group
        records = read_games(spec.game, config.records)
        size = int(first_places(records)[-1]) * layout.size * layout.dtype.itemsize
        spec.hardware.require_memory(size, "give fewer clone.records")
        moves = to_arrays(records, spec.encoding)
        imitated = imitated_seats(records, config.players)[moves.record, moves.seat]
        self._training, selection, self._held_out = split_by_deck(
            records, moves.record, imitated, config.held_out, spec.seed
        )
        self._selection = selection[:_SELECTION_MOVES]
        self._examples = [
            torch.from_numpy(array)
            for array in (moves.observation, moves.action_mask, moves.action)
        ]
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
            rows = rng.choice(self._training, self._config.minibatch)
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

    def _predict(self, actor: Actor, rows: Ints, progress: float) -> Minibatch:
        hardware = self.spec.hardware
        observations, masks, actions = (x[rows].to(hardware.device) for x in self._examples)
        with hardware.autocast():
            logits, features = actor.backend(actor.backend.inputs(observations))
        return Minibatch(masks, actions, logits, features, progress, lambda: observations)

    @torch.no_grad()
    def _score(self, actor: Actor, rows: Ints) -> tuple[float, float]:
        """The mean cross-entropy, and the share of moves that were the likeliest."""
        loss = right = 0.0
        for start in range(0, len(rows), _CHUNK):
            batch = self._predict(actor, rows[start : start + _CHUNK], progress=1)
            loss -= batch.log_probability.sum().item()
            right += (batch.log_probabilities.argmax(1) == batch.action).sum().item()
        return loss / len(rows), right / len(rows)
