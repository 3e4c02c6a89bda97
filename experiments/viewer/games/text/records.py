"""The record of a game that has no format of its own: the seed of its deal, and its moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np

from experiments.viewer.kit import dealt
from game_core.errors import InputError
from game_core.game import Game, make_game
from game_core.records.files import Check
from game_core.records.record import GameRecord, Replay
from game_core.records.recorder import write_games
from game_core.records.text import Fields, shown
from game_core.streams import MAX_SEED

FORMAT_VERSION = 1


@dataclass(frozen=True)
class SeededRecord(GameRecord):
    """A record whose `deck` is empty, as `seed` fixes all that is left to chance."""

    seed: int = 0


class SeededReplay(Replay):
    """A `SeededRecord` before its first move. Its own seed leaves nothing to another."""

    def __init__(self, record: GameRecord, seed: int = 0) -> None:
        self.games = dealt(record.game, cast(SeededRecord, record).seed)
        self.finished = np.zeros(1, np.bool_)


def deal(game: Game, names: Sequence[str], seed: int) -> SeededRecord:
    return SeededRecord(game, tuple(names), (), (), seed=seed)


def outcomes(records: Sequence[GameRecord]) -> list[dict[str, Any]]:
    return list(map(_outcome, records))


def write(path: Path, records: Sequence[GameRecord]) -> None:
    write_games(path, records, lambda shard: (_as_json(cast(SeededRecord, r)) for r in shard))


def checker(rules: Mapping[str, Any]) -> Check:
    def check(fields: Fields) -> GameRecord | str:
        try:
            record = _parsed(fields, rules)
            _outcome(record)
        except InputError as error:
            return str(error).replace("\n", "; ")
        return record

    return lambda games: list(map(check, games))


def _outcome(record: GameRecord) -> dict[str, Any]:
    replay = SeededReplay(record)
    for _ in replay.follow([record]):
        pass
    return {"score": int(replay.games.turn.score[0]), "finished": bool(replay.finished[0])}


def _as_json(record: SeededRecord) -> dict[str, Any]:
    return {
        "game": record.game.name,
        "version": FORMAT_VERSION,
        "game_version": record.game.version,
        "rules": record.game.config.model_dump(mode="json"),
        "players": record.players,
        "seed": str(record.seed),  # As text, since many tools round a number this large.
        "actions": record.actions,
    }


def _parsed(fields: Fields, rules: Mapping[str, Any]) -> SeededRecord:
    fields.require_version(FORMAT_VERSION)
    stated = Fields(fields.get("rules", {}), '"rules"').values
    game = make_game(str(fields.game_name()), stated | dict(rules))
    if (version := fields["game_version"]) != game.version:
        raise InputError(
            f"it is of {game.name} version {shown(version)}, and its seed may deal other cards in "
            f"version {game.version}"
        )
    seed, actions = str(fields["seed"]), fields.array("actions")
    if not (seed.isdecimal() and len(seed) <= len(str(MAX_SEED)) and int(seed) <= MAX_SEED):
        raise InputError(f'"seed" must be a number from 0 to {MAX_SEED}, not {shown(seed)}')
    if not all(type(action) is int and 0 <= action < game.actions.size for action in actions):
        raise InputError(f'"actions" must be numbers from 0 to {game.actions.size - 1}')
    players = fields.names("players", game.players, game.players)
    return SeededRecord(game, players, (), tuple(actions), seed=int(seed))
