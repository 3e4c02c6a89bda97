"""A network for Hanamikoji that rates the position after each legal move."""

import math

import numpy as np

from agents.networks.base import (
    Depth,
    Embedding,
    Inputs,
    Linear,
    Ops,
    PortableNetwork,
    Spec,
    Values,
    Width,
)
from agents.networks.hanamikoji.outcomes import Lister
from game_core.errors import InputError
from game_core.types import Ints
from hanamikoji_env.game import Hanamikoji

_LEAST_WEIGHT = 1e-3  # Of an answer, so that not all can vanish.


class Afterstates(PortableNetwork):
    """One evaluator for the outcomes of all moves, which weighs the geishas together.

    Each geisha's cards after the outcome are embedded, the geishas are pooled (Deep Sets), and an
    MLP rates the whole. It also says how likely the opponent is to choose that outcome of an offer,
    and a move's logit is the mean of its outcomes' ratings by those chances.
    """

    mask_input = 1
    needs_host = True
    _privileged = False

    def __init__(
        self, spec: Spec, width: Width = 64, depth: Depth = 2, critic_width: Width = 64
    ) -> None:
        if not (isinstance(game := spec.game, Hanamikoji) and "legal" in spec.layout):
            raise InputError(
                "network.kind: afterstates needs Hanamikoji's counts_and_legal encoding, not "
                f"{game.name}'s {spec.encoding}; mlp takes any encoding"
            )
        self._spec, self._depth, self._critic_width = spec, depth, critic_width
        self._charm = game.config.charm
        self._lister = Lister(game.config, spec.layout, self._privileged)
        self.columns = np.split(np.arange(spec.layout.size), [spec.layout["legal"].start])
        self.features = len(self.columns[0])  # A critic of the position reads the counts.
        self.layers = {
            "cell": Embedding(self._lister.rows, 2 * width),
            "geisha": Linear(2 * width, width),
            **{f"body_{i}": Linear(width, width) for i in range(depth)},
            "head": Linear(width, 2, hidden=False),
        }

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        counts, legal = inputs
        nothing = np.empty((len(counts), 0, 0), np.int64)
        return self._rate(ops, counts, legal, nothing), counts

    def q_network(self) -> PortableNetwork:
        return _Critic(self._spec, self._critic_width, self._depth)

    def _rate(self, ops: Ops, counts: Values, legal: Values, hidden: Ints) -> Values:
        listing = self._lister(ops.to_numpy(counts), ops.to_numpy(legal) > 0, hidden)
        cells = ops.linear("geisha", ops.bag(ops.table("cell"), listing.cells))
        x = ops.bag(cells, listing.outcomes)
        for i in range(self._depth):
            x = ops.dense(f"body_{i}", x)
        ratings, appeals = ops.linear("head", x).swapaxes(0, 1)
        ratings = ops.pick(ops.tanh(ratings) if self._privileged else ratings, listing.answers.T)
        weights = ops.pick(ops.sigmoid(appeals) + _LEAST_WEIGHT, listing.answers.T)
        means = (weights * ratings).sum(0) / weights.sum(0)
        return ops.scatter(means, listing.places, math.prod(legal.shape)).reshape(legal.shape)


class _Critic(Afterstates):
    """It also sees the hidden cards and the draws to come. Its ratings are results, -1 to 1."""

    _privileged = True

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        counts, legal, privileged = inputs
        shares = ops.to_numpy(privileged).reshape(len(counts), -1, len(self._charm))
        hidden = np.rint(shares * self._charm).astype(np.int64)
        return self._rate(ops, counts, legal, hidden), counts
