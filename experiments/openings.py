"""How a Hanamikoji agent begins a match."""

import math
from collections import Counter

from experiments.analysis.evaluate import deal, spans
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.table import Table
from hanamikoji_env import actions
from hanamikoji_env.config import KIND_NAMES
from hanamikoji_env.game import Hanamikoji


def openings(agent: Policy, games: int = 20_000, seed: int = 0) -> dict[str, tuple[float, float]]:
    """The share of matches, with its standard error, that begin with each action and each move.

    Geishas of equal charm are alike, so a move is named by the charm of its cards alone, as in
    `gift 2 2 5`. The most frequent come first.
    """
    game = agent.game
    if not isinstance(game, Hanamikoji):
        raise InputError(f"openings are those of hanamikoji, not of {game.name}")
    counts: Counter[str] = Counter()
    for span in spans(games):
        for action in Table(deal(agent, span, seed), [agent]).choose():
            kind, cards = actions.table(game.config)[action]
            charm = sorted(game.config.charm[card] for card in cards)
            counts.update([KIND_NAMES[kind], " ".join([KIND_NAMES[kind], *map(str, charm)])])
    shares = {name: count / games for name, count in counts.most_common()}
    return {name: (share, math.sqrt(share * (1 - share) / games)) for name, share in shares.items()}
