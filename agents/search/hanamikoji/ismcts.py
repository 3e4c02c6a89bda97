"""Information set Monte Carlo tree search (Cowling et al. 2012), for Hanamikoji.

Each simulation redraws the hidden cards, follows the tree as far as it goes, adds one move to it,
and plays the match out at random. Since a move is legal in only some of the redrawn deals, its
exploration bonus counts the times it was available, not the visits to its parent.

With a single observer, the one tree branches on face-down cards too, so each side answers moves
that it could not have seen. With multiple observers each seat chooses in a tree of its own, in
which the other's secrets all look alike, and so do its trade-offs.
"""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from game_core.kernels.bits import count, nth
from game_core.kernels.jit import inline, kernel
from game_core.policy import Policy
from game_core.streams import below
from game_core.types import Array, Bools, Floats, Record
from hanamikoji_env.actions import TAKE_CARD, TAKE_PAIR
from hanamikoji_env.belief import redraw
from hanamikoji_env.config import COMPETITION, GIFT
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.piles import random_part
from hanamikoji_env.rules import apply, make_move, write_legal
from hanamikoji_env.state import is_unused, on_offer

MAX_SIMULATIONS = 1_000_000

_ROOT, _OTHER_ROOT = range(2)
_NO_NODE = _ROOT  # A root is nobody's child or sibling.
_MOST_NEW_NODES = 4  # In one simulation with two trees: two moves seen in one, and a third in both.
_NODE = np.dtype(
    [
        ("parent", np.int32),
        ("child", np.int32),  # The newest; the others follow by `sibling`.
        ("sibling", np.int32),
        ("action", np.int16),  # The move that leads here (if face down, -1 - its kind),
        ("seat", np.int16),  # and who makes it.
        ("available", np.int32),
        ("visits", np.int32),
        ("total", np.int32),  # Of the results for `seat`, each 1, 0 or -1.
    ]
)


class Ismcts(Policy):
    """Makes the move that its search visited most."""

    game: Hanamikoji

    def __init__(
        self,
        game: Hanamikoji,
        simulations: Annotated[int, Field(ge=1, le=MAX_SIMULATIONS)] = 1000,
        exploration: Annotated[float, Field(ge=0, le=100)] = 1.0,
        multi_observer: bool = False,
    ) -> None:
        super().__init__(game)
        self.simulations, self.exploration = simulations, exploration
        self.multi_observer = multi_observer

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        merits = action_mask.astype(np.float32)
        tree = np.empty(2 + self.simulations * _MOST_NEW_NODES, _NODE)
        settings = self.simulations, self.exploration, self.multi_observer
        scratch = np.empty(1, self.game.state_dtype), np.empty(action_mask.shape[1], np.bool_)
        # One search a call, so that an interrupt need not wait for the whole batch.
        for i in np.flatnonzero(action_mask.sum(axis=1) > 1):
            view, stream = observation[i : i + 1], streams[i : i + 1]
            _search(view, self.game.tables, *settings, stream, tree, *scratch, merits[i])
        best = merits == merits.max(axis=1, keepdims=True)
        return best / best.sum(axis=1, keepdims=True)


@kernel
def _search(
    views: Array,
    rules: Record,
    simulations: int,
    exploration: float,
    multi_observer: bool,
    streams: Array,
    tree: Array,
    games: Array,
    mask: Bools,
    merits: Floats,
) -> None:
    """Add to each first move's merit its visits, and a fraction that breaks ties by its results."""
    view, game, source = views[0], games[0], streams[0]
    tree[_ROOT].child = tree[_OTHER_ROOT].child = _NO_NODE
    size = 2
    for _ in range(simulations):
        games[0] = view
        redraw(game, rules, view.seat, source)
        # The node in the mover's tree, and in the other's.
        node, other, action = _ROOT, _OTHER_ROOT, -1
        # The tree stops with the round: the next one starts from a deal of its own.
        while action < 0 and game.round == view.round and not game.done:
            write_legal(game, rules, mask)
            best, mover = _best_child(tree, node, mask, exploration), game.seat
            action = _random_member(source, mask)
            if action >= 0:
                best, size = _add_child(tree, node, size, action, mover), size + 1
            node, move = best, tree[best].action
            apply(game, rules, move)
            if multi_observer:
                seen = move if rules.kind[move] >= GIFT else -1 - rules.kind[move]
                child = _child_after(tree, other, seen)
                if child == _NO_NODE:
                    child, size = _add_child(tree, other, size, seen, mover), size + 1
                node, other = (node, child) if game.seat == mover else (child, node)
        while not game.done:
            _move_at_random(game, rules, source)
        _back_up(tree, node, game.score)
        _back_up(tree, other, game.score)
    node = tree[_ROOT].child
    while node != _NO_NODE:
        child = tree[node]
        merits[child.action] += child.visits + child.total / child.visits / 4
        node = child.sibling


@inline
def _back_up(tree: Array, node: int, score: int) -> None:
    while node > _OTHER_ROOT:
        tree[node].visits += 1
        tree[node].total += score if tree[node].seat == 0 else -score
        node = tree[node].parent


@inline
def _child_after(tree: Array, parent: int, action: int) -> int:
    node = tree[parent].child
    while node != _NO_NODE and tree[node].action != action:
        node = tree[node].sibling
    return node


@inline
def _best_child(tree: Array, parent: int, mask: Bools, exploration: float) -> int:
    """The legal child with the highest upper bound. Only untried moves are left in `mask`."""
    best, highest, node = _NO_NODE, -math.inf, tree[parent].child
    while node != _NO_NODE:
        child = tree[node]
        if mask[child.action]:
            mask[child.action] = False
            child.available += 1
            bonus = exploration * math.sqrt(math.log(child.available) / child.visits)
            bound = child.total / child.visits + bonus
            if bound > highest:
                best, highest = node, bound
        node = child.sibling
    return best


@inline
def _add_child(tree: Array, parent: int, node: int, action: int, seat: int) -> int:
    child = tree[node]
    child.parent, child.child, child.sibling = parent, _NO_NODE, tree[parent].child
    child.action, child.seat = action, seat
    child.available, child.visits, child.total = 1, 0, 0
    tree[parent].child = node
    return node


@inline
def _random_member(source: Record, mask: Bools) -> int:
    """Any index at which `mask` is set, or -1."""
    members = 0
    for action in range(len(mask)):
        members += mask[action]
    if members:
        skip = below(source, members)
        for action in range(len(mask)):
            skip -= mask[action]
            if skip < 0:
                return action
    return -1


@inline
def _move_at_random(game: Record, rules: Record, source: Record) -> None:
    """Any unused action with any cards, which needs no list of the legal moves."""
    pair = 0
    if game.offer == GIFT:
        kind, cards = TAKE_CARD, random_part(source, on_offer(game), 1)
    elif game.offer == COMPETITION:
        kind, cards = TAKE_PAIR, game.pair if below(source, 2) else on_offer(game) - game.pair
    else:
        unused = 0
        for kind in range(COMPETITION + 1):
            unused |= is_unused(game, rules, game.seat, kind) << kind
        kind = nth(unused, below(source, count(unused)))
        cards = random_part(source, game.hands[game.seat], kind + 1)
        pair = random_part(source, cards, 2) if kind == COMPETITION else 0
    make_move(game, rules, kind, cards, pair)
