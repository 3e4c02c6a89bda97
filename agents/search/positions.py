"""Positions as their movers know them, with what a search would have noted on the way there."""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from agents.search.base import Search
from game_core import streams as random_streams
from game_core.game import VIEW
from game_core.types import Array, Ints, Record
from hanabi_env.game import Hanabi
from hanabi_env.records.ids import ids_in


class Position(NamedTuple):
    """All that a mover knows.

    Attributes:
        memory: That of the search in the mover's seat.
        moves: The legal ones, with the agent's own choice first.
        prior: The agent's probability of each of them. A greedy network has second choices here.
        seed: Fixes the rollouts. It depends on the view, and not on its place in a batch.
    """

    view: Record
    memory: Record
    moves: Ints
    prior: Array
    seed: int


def along_game(search: Search, states: Iterable[Array], seed: int) -> Iterator[Position]:
    """Take `search` through one game in every seat, given the state before each move."""
    players = search.game.players
    seats, memories = np.arange(players), search.new_memory(players)
    for state in states:
        yield from _show(search, state.repeat(players), seats, memories, seed)


def in_batch(search: Search, states: Array, seed: int) -> list[Position]:
    """The positions of unfinished games. A state of Hanabi holds its past, which is replayed."""
    game, seats = search.game, states["seat"].astype(np.int64)
    memories = search.new_memory(len(states))
    if isinstance(game, Hanabi):
        past, actions = np.zeros_like(states), ids_in(game, states["history"])
        game.deal(past, np.ones(len(past), np.bool_), states["deck"][:, : len(game.cards)].copy())
        past["seat"] = (seats - states["turn"]) % game.players
        for turn in range(states["turn"].max(initial=0)):
            rows = np.flatnonzero(states["turn"] > turn)
            now, own = past.take(rows), memories[rows]
            _show(search, now, seats[rows], own, seed)
            game.step(now, actions[rows, turn], np.empty((len(rows), game.players), np.float32))
            past[rows], memories[rows] = now, own
    return _show(search, states, seats, memories, seed)


def _show(search: Search, states: Array, seats: Ints, memories: Array, seed: int) -> list[Position]:
    """Show each state to a seat, whose memory takes it in. Return the positions of the movers."""
    views = search.game.observed(states, seats, VIEW)
    digests = np.array([zlib.crc32(view.tobytes()) for view in views], np.uint64)
    streams, to_move = random_streams.spawn_numbered(digests, seed), states["seat"] == seats
    if len(rows := np.flatnonzero(~to_move)):
        own = memories[rows]
        search.watch(views.take(rows), own, streams[rows])
        memories[rows] = own
    if not len(rows := np.flatnonzero(to_move)):
        return []
    views, own, streams = views.take(rows), memories[rows], streams[rows]
    legal = np.empty((len(rows), search.game.actions.size), np.bool_)
    search.game.legal(states.take(rows), legal)
    blueprint = search.consult(views, legal, own, streams)
    memories[rows], positions = own, []
    for i, choice in enumerate(random_streams.sample(blueprint.probabilities, streams)):
        moves = np.flatnonzero(legal[i])
        moves = moves[np.argsort(moves != choice, kind="stable")]
        prior = blueprint.prior[i, moves]
        positions.append(Position(views[i], own[i], moves, prior, int(streams["stream"][i])))
    return positions
