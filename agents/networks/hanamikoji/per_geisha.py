"""The network for Hanamikoji's `counts` encoding."""

from collections.abc import Sequence

import numpy as np

from agents.networks.base import Depth, Inputs, Linear, Ops, PortableNetwork, Spec, Values, Width
from agents.networks.hanamikoji.outcomes import outcomes_of
from game_core.errors import InputError
from game_core.types import Floats
from hanamikoji_env import actions
from hanamikoji_env.game import Hanamikoji

_SUMMARY = 2  # The summary is this many times as wide as a geisha's features.
_NAMED = 8  # How many of each geisha's features the critic sees, so that it can tell them apart.


class PerGeisha(PortableNetwork):
    """The same layers for every geisha, which exchange a summary of them all.

    No move has an output of its own. Each geisha scores what a move could do with her cards, such
    as "keep one and give one". An outcome is worth the sum of those scores, and an offer is worth
    the outcome of its worst answer. So a few outputs serve all 534 moves, the rare ones too.
    """

    def __init__(self, spec: Spec, width: Width = 256, depth: Depth = 2) -> None:
        if not isinstance(game := spec.game, Hanamikoji):
            raise InputError(
                f"network.kind: per_geisha is for hanamikoji, not {game.name}; mlp takes any game"
            )
        if "unused" not in spec.layout or "legal" in spec.layout:
            raise InputError(f"network.kind: per_geisha needs counts, not {spec.encoding}")
        self._geishas, self._depth = game.config.geishas, depth
        counts, progress = np.split(np.arange(spec.layout.size), [spec.layout["unused"].start])
        self.columns = [counts.reshape(-1, self._geishas).T, progress]
        moves = actions.table(game.config)
        tallies = [
            _tally([move for move in moves if move.kind == kind], self._geishas)
            for kind in sorted({move.kind for move in moves})
        ]
        self._scores = [len(answers[0]) for answers in tallies]
        # The outcome of the first answer, and then how far each other one falls below it.
        self._tallies = [[first, *(first - other for other in rest)] for first, *rest in tallies]
        summary = _SUMMARY * width
        self.features = summary + self._geishas * min(_NAMED, width)
        self.layers = {
            "geisha": Linear(len(counts) // self._geishas, width),
            "progress": Linear(len(progress), width),
        }
        for i in range(depth):
            self.layers[f"gather_{i}"] = Linear(width + (summary if i else width), summary)
            self.layers[f"spread_{i}"] = Linear(summary, width)
            self.layers[f"update_{i}"] = Linear(width, width)
        self.layers["head"] = Linear(width, sum(self._scores) // self._geishas, hidden=False)

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        counts, progress = inputs
        games, summary = len(counts), ops.linear("progress", progress)
        x = ops.relu(ops.linear("geisha", counts), summary)
        for i in range(self._depth):
            summary = ops.dense(f"gather_{i}", x.mean(1), summary)
            x = x + ops.relu(ops.linear(f"update_{i}", x), ops.linear(f"spread_{i}", summary))
        features = ops.concat([summary, x[:, :, :_NAMED].reshape(games, -1)])
        return self._logits(ops, ops.linear("head", x).swapaxes(1, 2).reshape(games, -1)), features

    def _logits(self, ops: Ops, scores: Values) -> Values:
        logits = []
        for own, answers in zip(ops.split(scores, self._scores), self._tallies, strict=True):
            first, *falls = (own @ ops.constant(answer) for answer in answers)
            if falls:
                deepest = ops.relu(falls[0])
                for fall in falls[1:]:
                    deepest = deepest + ops.relu(fall - deepest)  # The maximum.
                first = first - deepest
            logits.append(first)
        return ops.concat(logits)


def _tally(moves: Sequence[actions.Move], geishas: int) -> Floats:
    """Which scores add up to each outcome of some moves, [answers, shares * geishas, moves].

    A share is how many cards of one geisha the mover keeps and gives.
    """
    entries = [
        (answer, (kept.count(geisha), given.count(geisha)), geisha, column)
        for column, move in enumerate(moves)
        for answer, (kept, given) in enumerate(outcomes_of(move))
        for geisha in set(move.cards)
    ]
    shares = sorted({share for _, share, _, _ in entries})
    tally = np.zeros((len(outcomes_of(moves[0])), len(shares) * geishas, len(moves)), np.float32)
    for answer, share, geisha, column in entries:
        tally[answer, shares.index(share) * geishas + geisha, column] = 1
    return tally
