"""Action ids as arrays to look up, for many moves at once."""

import functools

import numpy as np

from game_core.errors import InputError
from game_core.game import Game
from game_core.types import Array, Ints
from hanabi_env import actions
from hanabi_env.config import MAX_HAND, MAX_PLAYERS
from hanabi_env.game import Hanabi
from hanabi_env.state import COLOR_HINT, MAX_SUITS, RANK_HINT

NO_ACTION = -1


def require_hanabi(game: Game, what: str = "hanab.live's records") -> Hanabi:
    if not isinstance(game, Hanabi):
        raise InputError(f"{what} are for hanabi, not {game.name}")
    return game


@functools.cache
def parts_of(game: Game) -> Ints:
    """For each action id: its kind, its target's offset, and its slot, colour or rank."""
    return np.array(actions.table(require_hanabi(game).config))


@functools.cache
def ids_of(game: Game) -> Ints:
    """The action id that those three parts index, or `NO_ACTION`."""
    ids = np.full((RANK_HINT + 1, MAX_PLAYERS, max(MAX_HAND, MAX_SUITS)), NO_ACTION)
    ids[*parts_of(game).T] = np.arange(game.actions.size)
    return ids


def ids_in(game: Game, history: Array) -> Ints:
    """The action id of each move of a state's history."""
    slots = np.bitwise_count(history["slots"] - 1)  # Of a play or discard, whose set has one.
    values = np.where(history["kind"] >= COLOR_HINT, history["value"], slots)
    offsets = (history["target"] - history["seat"]) % game.players
    return ids_of(game)[history["kind"], offsets, values]
