"""The network for Hanamikoji's `counts` encoding."""

from collections.abc import Sequence

import numpy as np

from agents.networks.base import Linear, Network, NetworkConfig, Ops, Values
from game_core.errors import InputError
from game_core.game import Game
from game_core.types import Floats
from hanamikoji_env import actions
from hanamikoji_env.config import COMPETITION, GIFT
from hanamikoji_env.game import Hanamikoji

_SUMMARY = 2  # The summary is this many times as wide as a geisha's features.
_NAMED = 8  # How many of each geisha's features the critic sees, so that it can tell them apart.


class PerGeisha(Network):
    """The same layers for every geisha, which exchange a summary of them all.

    No move has an output of its own. Each geisha scores what a move could do with her cards, such
    as "keep one and give one". An outcome is worth the sum of those scores, and an offer is worth
    the outcome of its worst answer. So a few outputs serve all 534 moves, the rare ones too.
    """

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        super().__init__(game, encoding, config)
        if not isinstance(game, Hanamikoji):
            raise InputError(
                f"network.kind: per_geisha is for hanamikoji, not {game.name}; mlp takes any game"
            )
        self._geishas = game.config.geishas
        self._counts = self.layout["unused"].start
        moves = actions.table(game.config)
        self._tallies = [
            _tally([move for move in moves if move.kind == kind], self._geishas)
            for kind in sorted({move.kind for move in moves})
        ]
        width, summary = config.width, _SUMMARY * config.width
        self.features = summary + self._geishas * min(_NAMED, width)
        self.layers = {
            "geisha": Linear(self._counts // self._geishas, width),
            "progress": Linear(self.layout.size - self._counts, width),
        }
        for i in range(config.depth):
            self.layers[f"gather_{i}"] = Linear(width + (summary if i else width), summary)
            self.layers[f"spread_{i}"] = Linear(summary, width)
            self.layers[f"update_{i}"] = Linear(width, width)
        scores = sum(tally.shape[1] for tally in self._tallies) // self._geishas
        self.layers["head"] = Linear(width, scores, hidden=False)

    def forward(
        self, ops: Ops, observation: Values, memory: Values = None
    ) -> tuple[Values, Values]:
        games = len(observation)
        counts = observation[:, : self._counts].reshape(games, -1, self._geishas).swapaxes(1, 2)
        summary = ops.linear("progress", observation[:, self._counts :])
        x = ops.relu(ops.linear("geisha", counts) + summary[:, None])
        for i in range(self.config.depth):
            summary = ops.relu(ops.linear(f"gather_{i}", ops.concat([x.mean(1), summary])))
            news = ops.linear(f"spread_{i}", summary)[:, None]
            x = x + ops.relu(ops.linear(f"update_{i}", x) + news)
        features = ops.concat([summary, x[:, :, :_NAMED].reshape(games, -1)])
        return self._logits(ops, ops.linear("head", x).swapaxes(1, 2).reshape(games, -1)), features

    def _logits(self, ops: Ops, scores: Values) -> Values:
        logits = []
        for tally in self._tallies:
            own, scores = scores[:, : tally.shape[1]], scores[:, tally.shape[1] :]
            worst = own @ ops.constant(tally[0])
            for answer in tally[1:]:
                worst = worst - ops.relu(worst - own @ ops.constant(answer))  # The minimum.
            logits.append(worst)
        return ops.concat(logits)


def _outcomes(move: actions.Move) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """For each answer to a move, the cards that the mover is left with and those it gives away."""
    kind, cards = move
    if kind == COMPETITION:
        return [(cards[:2], cards[2:]), (cards[2:], cards[:2])]
    if kind == GIFT:
        return [(cards[:i] + cards[i + 1 :], cards[i : i + 1]) for i in range(len(cards))]
    return [(cards, ())]


def _tally(moves: Sequence[actions.Move], geishas: int) -> Floats:
    """Which scores add up to each outcome of some moves, [answers, shares * geishas, moves].

    A share is how many cards of one geisha the mover keeps and gives.
    """
    entries = [
        (answer, (kept.count(geisha), given.count(geisha)), geisha, column)
        for column, move in enumerate(moves)
        for answer, (kept, given) in enumerate(_outcomes(move))
        for geisha in set(move.cards)
    ]
    shares = sorted({share for _, share, _, _ in entries})
    tally = np.zeros((len(_outcomes(moves[0])), len(shares) * geishas, len(moves)), np.float32)
    for answer, share, geisha, column in entries:
        tally[answer, shares.index(share) * geishas + geisha, column] = 1
    return tally
