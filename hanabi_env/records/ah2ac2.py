"""The games of the Ad-Hoc Human-AI Coordination Challenge, which come as arrays of action ids."""

import functools
from collections.abc import Iterator
from typing import Any

from game_core.errors import InputError
from game_core.records.text import Fields, shown
from hanabi_env import actions
from hanabi_env.config import MAX_COLORS, MAX_PLAYERS, MAX_RANKS, HanabiConfig
from hanabi_env.records.formats import Log, Move
from hanabi_env.state import COLOR_HINT

SOURCE = "AH2AC2"


def parse(game: Fields) -> Log:
    """One row of the arrays. `actions` has an id for each turn and seat, moving or not."""
    players = game.integer("num_players", 2, MAX_PLAYERS)
    turns = game.array("actions")
    turns = turns[: game.integer("num_actions", 0, len(turns))]
    deck = tuple(map(_card, game.array("decks")))
    return Log(
        players=tuple(f"player_{seat}" for seat in range(players)),
        deck=deck,
        moves=tuple(_moves(turns, players)),
        first_seat=0,
        rules={"players": players},
        source=SOURCE,
    )


def _card(card: Any) -> int:
    match card:
        case [int(suit), int(rank)] if 0 <= suit < MAX_COLORS and 0 <= rank < MAX_RANKS:
            return suit * MAX_RANKS + rank
    raise InputError(f'a card of "decks" is a colour and a rank from 0 to 4, not {shown(card)}')


def _moves(turns: list[Any], players: int) -> Iterator[Move]:
    """Follow each card's place in the deck, by which a `Move` names it."""
    config, table = _rules(players)
    size = config.hand_size
    hands = [list(range(seat * size, (seat + 1) * size)) for seat in range(players)]
    draws = list(range(players * size, config.deck_size))
    for turn, ids in enumerate(turns):
        seat = turn % players
        action = ids[seat] if isinstance(ids, list) and len(ids) == players else ids
        if not (isinstance(ids, list) and isinstance(action, int) and 0 <= action < len(table)):
            raise InputError(f"move {turn + 1}: {shown(ids)} has no action id for seat {seat}")
        kind, offset, value = table[action]
        if kind >= COLOR_HINT:
            yield Move(kind, (seat + offset) % players, value)
        elif value < len(hands[seat]):
            yield Move(kind, hands[seat].pop(value))
            hands[seat] += [draws.pop(0)] if draws else []
        else:
            raise InputError(f"move {turn + 1}: slot {value} is empty")


@functools.cache
def _rules(players: int) -> tuple[HanabiConfig, list[tuple[int, int, int]]]:
    config = HanabiConfig(players=players)
    return config, actions.table(config)
