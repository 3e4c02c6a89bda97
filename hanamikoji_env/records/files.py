"""Between matches and their JSON."""

import functools
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from game_core.errors import InputError, located
from game_core.records.files import Check, Reading, read_games
from game_core.records.record import GameRecord, Replay
from game_core.records.recorder import write_games
from game_core.records.text import Fields, shown
from hanamikoji_env.actions import card_name
from hanamikoji_env.config import HanamikojiConfig
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.records.match import MatchRecord, round_length
from hanamikoji_env.records.notation import parse_card, parse_move
from hanamikoji_env.state import PLAYERS

FORMAT_VERSION = 1

_create = functools.cache(Hanamikoji)


def read(*paths: str | PathLike[str], **rules: Any) -> Reading:
    """The matches in JSON and JSON Lines files, and in folders of them, each replayed to check it.

    `rules` override the rule options that the matches state.
    """
    return read_games(paths, checker(rules))


def write(path: str | PathLike[str], records: Sequence[GameRecord]) -> None:
    """Write a match on each line. A `.json` file of several matches has them in an array."""
    write_games(path, records, lambda shard: map(_as_json, shard))


def checker(rules: Mapping[str, Any]) -> Check:
    HanamikojiConfig.parse(rules, "rules")

    def check(match: Fields) -> GameRecord | str:
        try:
            return _replayed(_parsed(match, rules))
        except InputError as error:
            return str(error).replace("\n", "; ")

    return lambda matches: list(map(check, matches))


def _as_json(record: GameRecord) -> dict[str, Any]:
    if not isinstance(record, MatchRecord):
        raise InputError(f"expected a MatchRecord of hanamikoji, not a game of {record.game.name}")
    game, length = record.game, round_length(record.game.config)
    return {
        "game": game.name,
        "version": FORMAT_VERSION,
        "rules": game.config.model_dump(exclude={"players"}),
        "players": record.players,
        "rounds": [
            {
                "deck": [card_name(game.config, card) for card in deck],
                "moves": list(map(game.action_name, record.actions[index * length :][:length])),
            }
            for index, deck in enumerate(record.decks)
        ],
    }


def _parsed(match: Fields, rules: Mapping[str, Any]) -> MatchRecord:
    if match.game_name() != Hanamikoji.name:
        raise InputError(f'it does not say "game": "{Hanamikoji.name}"')
    match.require_version(FORMAT_VERSION)
    players = match.names("players", PLAYERS, PLAYERS)
    stated = Fields(match.get("rules", {}), '"rules"').values
    config = HanamikojiConfig.parse(stated | dict(rules), "rules")
    if not (rounds := match.array("rounds")):
        raise InputError('"rounds" is empty')
    decks, moves = [], []
    for number, entry in enumerate(rounds, 1):
        with located(f"round {number}"):
            fields = Fields(entry, "a round")
            decks.append(_deck(config, fields))
            moves += _moves(config, fields, is_last=number == len(rounds))
    return MatchRecord(
        _create(config), players, decks[0], tuple(moves), later_decks=tuple(decks[1:])
    )


def _deck(config: HanamikojiConfig, fields: Fields) -> tuple[int, ...]:
    deck = tuple(parse_card(config, name) for name in fields.array("deck"))
    for card, copies in enumerate(config.charm):
        if deck.count(card) != copies:
            name = card_name(config, card)
            raise InputError(f"its deck has {deck.count(card)} of the card {name}, not {copies}")
    return deck


def _moves(config: HanamikojiConfig, fields: Fields, is_last: bool) -> list[int]:
    names, length = fields.array("moves"), round_length(config)
    if len(names) > length or (len(names) < length and not is_last):
        raise InputError(f"it has {len(names)} moves, and a whole round has {length}")
    moves = []
    for number, name in enumerate(names, 1):
        with located(f"move {number} ({shown(name)})"):
            moves.append(parse_move(config, name))
    return moves


def _replayed(record: MatchRecord) -> MatchRecord:
    """The record, if the rules allow its moves, and deal its rounds and no others."""
    game, replay = record.game, Replay.of([record])
    state = replay.games.states[0]
    for index, (_, [action]) in enumerate(replay.follow([record])):
        if state["done"]:
            break
        if not replay.games.turn.action_mask[0, action]:
            played, move = divmod(index, round_length(game.config))
            words = f"{record.players[state['seat']]!r}: {game.action_name(action)}"
            reason = game.why_illegal(state, action)
            raise InputError(f"round {played + 1}: move {move + 1} ({words}): {reason}")
    dealt = state["round"] + 1
    if dealt < len(record.decks):
        raise InputError(f"it has a round {dealt + 1}, but the match ends with round {dealt}")
    if dealt > len(record.decks):
        raise InputError(f"the match goes on: round {dealt} needs a deck, even with no moves")
    return record
