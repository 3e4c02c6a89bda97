"""Behaviour cloning: learn to make the moves of recorded players."""

import copy
import hashlib
import logging
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.learner import Learner
from agents.learning.model import Actor
from agents.learning.runtime.device import Hardware
from agents.learning.runtime.optimizer import Optimizer
from agents.learning.settings import CloneConfig, OptimizerConfig
from agents.networks.base import Network
from agents.policies.trained import TrainedPolicy
from game_core.errors import InputError
from game_core.game import Game
from game_core.records.record import GameRecord, first_places, to_arrays
from game_core.types import Array, Bools, Ints
from hanabi_env.config import HanabiConfig
from hanabi_env.records.ids import require_hanabi
from hanabi_env.records.reading import read

_MINIBATCHES = 16  # In an update.
_SELECTION_MOVES = 4096  # They are scored after every update, which more would slow.
_CHUNK = 8192

_log = logging.getLogger(__name__)


class Cloning(Learner):
    """Cross-entropy on recorded moves.

    A few thousand games are soon learnt by heart, so the policy is the one that did best on games
    kept for selection. Other games again are held out, only to report how well it imitates.
    """

    def __init__(
        self,
        network: Network,
        config: CloneConfig,
        optimizer: OptimizerConfig,
        hardware: Hardware,
        seed: int,
    ) -> None:
        self._config, self._hardware, self._seed = config, hardware, seed
        records, layout = _read_games(network.game, config.records), network.layout
        size = int(first_places(records)[-1]) * layout.size * layout.dtype.itemsize
        hardware.require_memory(size, "give fewer clone.records")
        moves = to_arrays(records, network.encoding)
        imitated = _imitated_seats(records, config.players)[moves.record, moves.seat]
        self._training, selection, self._held_out = split_by_deck(
            records, moves.record, imitated, config.held_out, seed
        )
        self._selection = selection[:_SELECTION_MOVES]
        self._examples = [
            torch.from_numpy(array)
            for array in (moves.observation, moves.action_mask, moves.action)
        ]
        digest = hashlib.sha256(moves.action.tobytes() + self._training.tobytes()).digest()
        self._digest, peers = np.frombuffer(digest, np.uint8), hardware.peers
        if any(part["own"].tobytes() != digest for part in peers.gather({"own": self._digest})):
            raise InputError("the processes of one run found different games in clone.records")
        share = peers.share(config.minibatch, "clone.minibatch")
        self._own_rows = slice(peers.rank * share, (peers.rank + 1) * share)

        self._actor = Actor(network, torch.Generator().manual_seed(seed)).to(hardware.device)
        matrices = self._actor.hidden_matrices()
        self._optimizer = Optimizer(self._actor, matrices, optimizer, hardware.dtype, peers)
        self._best, self._best_loss = copy.deepcopy(self._actor), np.inf

    def update(self, progress: float) -> dict[str, float]:
        # The draws depend on the step count alone, so a resumed run makes the same ones.
        draws = np.random.default_rng([self._seed, self.steps])
        total = 0.0
        for _ in range(_MINIBATCHES):
            rows = draws.choice(self._training, self._config.minibatch)
            loss = functional.nll_loss(*self._predict(self._actor, rows[self._own_rows]))
            self._optimizer.step(loss, progress)
            self.steps += len(rows)
            total += loss.item()
        selection_loss, accuracy = self._score(self._actor, self._selection)
        if selection_loss < self._best_loss:
            self._best.load_state_dict(self._actor.state_dict())
            self._best_loss = selection_loss
        return {
            "learning/loss": total / _MINIBATCHES,
            "selection/loss": selection_loss,
            "selection/accuracy": accuracy,
        }

    def assessment(self) -> dict[str, float]:
        loss, accuracy = self._score(self._best, self._held_out)
        return {
            "held_out_accuracy": accuracy,
            "held_out_loss": loss,
            "held_out_moves": len(self._held_out),
        }

    def policy(self) -> TrainedPolicy:
        return self._best.policy()

    def state(self) -> dict[str, Array]:
        best = {f"best.{name}": weight for name, weight in self.policy().weights.items()}
        progress = {"best_loss": np.array([self._best_loss]), "records": self._digest}
        return self._optimizer.state() | best | progress

    def restore(self, state: Mapping[str, Array]) -> None:
        if not np.array_equal(state["records"], self._digest):
            raise InputError("the games in clone.records have changed since the run began")
        self._optimizer.restore(state)
        for name, weight in self._best.layers.state_dict().items():
            weight.copy_(torch.tensor(state[f"best.{name}"]))
        self._best_loss = state["best_loss"].item()

    def _predict(self, actor: Actor, rows: Ints) -> tuple[Tensor, Tensor]:
        """The log-probability of every move, and the moves that were made."""
        device = self._hardware.device
        observations, masks, actions = (column[rows].to(device) for column in self._examples)
        with self._hardware.autocast():
            return actor(observations, masks)[0], actions

    @torch.no_grad()
    def _score(self, actor: Actor, rows: Ints) -> tuple[float, float]:
        """The mean cross-entropy, and the share of moves that were the likeliest."""
        loss = right = 0.0
        for start in range(0, len(rows), _CHUNK):
            predicted, actions = self._predict(actor, rows[start : start + _CHUNK])
            loss += functional.nll_loss(predicted, actions, reduction="sum").item()
            right += (predicted.argmax(1) == actions).sum().item()
        return loss / len(rows), right / len(rows)


def split_by_deck(
    records: Sequence[GameRecord], record_of: Ints, wanted: Bools, share: float, seed: int
) -> tuple[Ints, Ints, Ints]:
    """The `wanted` moves for training, for selection and to hold out, each in random order.

    The last two parts get `share` of the decks each. People replay deals, so to split by game would
    let one opening stand on both sides.
    """
    shuffler = np.random.default_rng(seed)
    moves = shuffler.permutation(np.flatnonzero(wanted))
    deck_of = np.unique([record.deck for record in records], axis=0, return_inverse=True)[1]
    deck_of = deck_of.ravel()[record_of[moves]]
    decks = shuffler.permutation(np.unique(deck_of))
    if len(decks) < 3:
        raise InputError(f"cloning needs moves from at least 3 different decks, not {len(decks)}")
    size = max(1, int(share * len(decks)))
    held_out, selection = np.isin(deck_of, decks[:size]), np.isin(deck_of, decks[size : 2 * size])
    return moves[~held_out & ~selection], moves[selection], moves[held_out]


def _read_games(game: Game, paths: Sequence[str]) -> list[GameRecord]:
    """The recorded games under these rules. Those that the config sets override the files'."""
    config = require_hanabi(game).config
    if not paths:
        raise InputError("name the games to learn from, as in clone.records=games.jsonl")
    usual = HanabiConfig(players=config.players).model_dump()
    records, refused = read(*paths, **{key: value for key, value in config if value != usual[key]})
    for refusal in refused:
        _log.warning("%s", str(refusal).replace("--rule ", "rules."))
    fitting = [record for record in records if record.game == game]
    tally = f"{len(refused):,} refused, {len(records) - len(fitting):,} of other rules or players"
    if not fitting:
        raise InputError(f"clone.records has no game under the config's rules: {tally}")
    if len(fitting) < len(records) + len(refused):
        _log.warning("learning from %s games; left out: %s", f"{len(fitting):,}", tally)
    return fitting


def _imitated_seats(records: Sequence[GameRecord], players: Sequence[str]) -> Bools:
    """By record and seat, whether its player is one of `players`, or there are none."""
    names = {name for record in records for name in record.players}
    for player in players:
        if player not in names:
            raise InputError(f"clone.players: nobody in the games is called {player!r}")
    chosen = set(players) or names
    return np.array([[name in chosen for name in record.players] for record in records])
