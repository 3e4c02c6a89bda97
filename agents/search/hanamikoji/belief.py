"""Where Hanamikoji's hidden cards may lie, if the opponent follows a known agent.

A *deal* is a state that agrees with a view. It includes the order of the opponent's draws, which
decides what hand the opponent had for each earlier move.
"""

import math
from itertools import combinations_with_replacement as multisets
from typing import Any

import numpy as np

from agents.policies.trained import TrainedPolicy
from agents.search.particles import Particles, new_streams
from game_core.policy import Policy
from game_core.streams import sample
from game_core.types import Array, Ints, Record
from hanamikoji_env.actions import ANSWER
from hanamikoji_env.belief import hand_count
from hanamikoji_env.config import COMPETITION, PRESETS, SECRET, TRADE_OFF
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.piles import copies, one, pile_of
from hanamikoji_env.state import MAX_DECK, NONE, owner, unseen

# The share of the opponent's moves taken to be random, so that none is impossible.
_PARTNER_NOISE = 0.02

_CARDS = range(max(len(charm) for charm, _ in PRESETS.values()))
_ONE = np.array([one(card) for card in _CARDS])
_WAYS = np.array([[math.comb(n, k) for k in range(MAX_DECK)] for n in range(MAX_DECK)])


def sampled_deals(
    game: Hanamikoji, view: Record, size: int, rng: np.random.Generator
) -> tuple[Array, Array, bool]:
    """Deals drawn by their chances, their weights, which are equal, and that they are not all."""
    deals = np.full(size, view)
    game.resample(deals, np.full(size, view["viewer"], np.int64), new_streams(size, rng))
    return deals, np.ones(size), False


def listed_deals(
    game: Hanamikoji, view: Record, limit: int, rng: np.random.Generator
) -> tuple[Array, Array, bool]:
    """Every way to place the hidden cards, and its chance. There are few only late in a round.

    Each comes in every order of the opponent's draws while that makes at most `limit` deals. For
    the draws that are then left, one order is drawn. The last result is whether none had to be.
    """
    rules, opponent = game.tables, 1 - int(view["viewer"])
    deals, chances, is_whole = np.full(1, view), np.ones(1), True
    left = np.array([unseen(view, rules, view["viewer"])])

    def take(cards: int, limit: float = math.inf) -> Ints:
        """Split each deal by the cards taken from `left`, and return those."""
        nonlocal deals, chances, left, is_whole
        parts = np.array([pile_of(part) for part in multisets(_CARDS, cards)])
        ways = _ways(left[:, None], parts)
        probabilities = ways / ways.sum(axis=1, keepdims=True)
        rows, chosen = np.nonzero(probabilities)
        if len(rows) <= limit:
            chances = chances[rows] * probabilities[rows, chosen]
        else:
            is_whole = False
            rows, chosen = np.arange(len(left)), sample(probabilities, new_streams(len(left), rng))
        deals, left = deals.take(rows), left[rows] - parts[chosen]
        return parts[chosen]

    for kind in (SECRET, TRADE_OFF):
        if view["used_on"][opponent, kind] != NONE:
            deals["played"][:, opponent, kind] = take(kind + 1)
    deals["hands"][:, opponent] = take(hand_count(view, rules, opponent))
    for turn in range(view["turn"] + 1, rules["turns"]):
        deals["deck"][:, turn] = _card_of(take(1))
    deals["set_aside"], left = _card_of(left), deals["hands"][:, opponent]
    # Backwards, any card in the hand may be the one just drawn.
    for turn in range(view["turn"], 0, -1):
        if owner(view, turn) == opponent:
            left = left + deals["played"][:, opponent] @ (view["used_on"][opponent] == turn)
            deals["deck"][:, turn] = _card_of(take(1, limit))
    return deals, chances, is_whole


def replayed(
    game: Hanamikoji, agent: Policy, deals: Array, rng: np.random.Generator
) -> tuple[Particles, Array]:
    """The deals as particles, and the weight that the opponent's moves in this round give each.

    If the agent has a memory, the opponent's starts with the round: what it held in earlier ones
    was never all shown.
    """
    particles, chances = Particles.begin(agent, _rewound(deals), rng), np.ones(len(deals))
    viewer = int(deals["seat"][0])
    for actions in _history(game, deals):
        particles.watch(but=viewer)
        if (mover := particles.states["seat"][0]) != viewer:
            probabilities = _probabilities(particles)
            made = probabilities[np.arange(len(deals)), actions] / probabilities.sum(axis=1)
            chances *= (1 - _PARTNER_NOISE) * made + _PARTNER_NOISE / particles.legal().sum(axis=1)
            if particles.states["offer"][0] == NONE:
                # The deals were drawn as if cards were picked blindly, which favours duplicates.
                chances /= _ways(particles.states["hands"][:, mover], game.tables["cards"][actions])
        particles.step(actions)
    particles.watch()
    return particles, chances


def smoothed(prior: Array, posterior: Array) -> Array:
    """Weights of sampled deals, as so many effective draws and one more from the prior.

    A few heavy deals would otherwise claim certainty for whatever they happen to share.
    """
    effective_size = posterior.sum() ** 2 / (posterior @ posterior)
    return effective_size * posterior / posterior.sum() + prior / prior.sum()


def information_sets(observations: Array) -> tuple[Ints, Ints]:
    """The first row of each distinct observation, and for each row the number of its own."""
    rows = observations.reshape(len(observations), -1).view(np.uint8)
    keys = rows.view(f"V{rows.shape[1]}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def counts(piles: Any) -> Ints:
    """The copies of each card in an array of piles, along a new last axis."""
    return np.stack([np.asarray(copies(piles, card)) for card in _CARDS], axis=-1)


def _probabilities(particles: Particles) -> Array:
    """The movers' probabilities. A network without memory is asked once for each observation."""
    agent, states = particles.agent, particles.states
    if not isinstance(agent, TrainedPolicy) or agent.memory_dtype is not None:
        return particles.probabilities()
    first, sets = information_sets(agent.game.observed(states, states["seat"], agent.encoding))
    return particles.take(first).probabilities()[sets]


def _ways(piles: Ints, parts: Ints) -> Ints:
    """In how many ways each part can be picked from its pile."""
    return _WAYS[counts(piles), counts(parts)].prod(axis=-1)


def _card_of(piles: Ints) -> Ints:
    return counts(piles).argmax(axis=1)


def _rewound(deals: Array) -> Array:
    """The deals as they stood before the round's first move."""
    starts, now = deals.copy(), deals[0]
    starts["hands"] += deals["played"].sum(axis=2)
    for turn in range(1, now["turn"] + 1):
        starts["hands"][:, owner(now, turn)] -= _ONE[deals["deck"][:, turn]]
    starts["played"] = starts["given"] = starts["pair"] = starts["turn"] = 0
    starts["used_on"] = starts["offer"] = NONE
    starts["seat"] = owner(now, 0)
    return starts


def _history(game: Hanamikoji, deals: Array) -> list[Ints]:
    """The round's moves so far, each as its action id in every deal."""
    rules, now, moves = game.tables, deals[0], []

    def ids(kind: int, cards: Ints, pair: int = 0) -> Ints:
        block = slice(*rules["first_id"][kind : kind + 2])
        piles, pairs = rules["cards"][block], rules["pair"][block]
        fits = (piles == cards[:, None]) & ((pairs == pair) | (piles - pairs == pair))
        return block.start + fits.argmax(axis=1)

    for turn in range(now["turn"] + 1):
        for seat, kind in np.argwhere(now["used_on"] == turn):
            given = now["given"][seat, kind]
            pair = (given or now["pair"]) if kind == COMPETITION else 0
            moves.append(ids(kind, deals["played"][:, seat, kind], pair))
            if given:
                moves.append(ids(kind + ANSWER, deals["given"][:, seat, kind]))
    return moves
