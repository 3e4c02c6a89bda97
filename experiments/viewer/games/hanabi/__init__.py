"""Hanabi at the table."""

from collections.abc import Sequence
from pathlib import Path

from experiments.viewer.games.hanabi.habits import habits_of
from experiments.viewer.games.hanabi.narrator import HanabiNarrator
from experiments.viewer.games.hanabi.rules import RULE_LABELS
from experiments.viewer.games.hanabi.screen import HanabiScreen
from experiments.viewer.kit import Kit, Stakes, dealt
from game_core.game import Game
from game_core.records.record import GameRecord
from hanabi_env.game import Hanabi
from hanabi_env.records import endings, reading, writing

_PARTICLES = 256


def _deal(game: Game, names: Sequence[str], seed: int) -> GameRecord:
    return writing.from_batch(dealt(game, seed), names)[0]


def _stakes(game: Hanabi) -> Stakes:
    if game.config.scoring == "perfect":
        return Stakes("chance of a perfect game", 0.1, _PARTICLES)
    return Stakes("points", 0.5, _PARTICLES)


KIT = Kit(
    narrator=HanabiNarrator,
    screen=HanabiScreen,
    folder=Path(__file__).parent,
    bots=("hgroup", "piers"),
    deal=_deal,
    checker=reading.checker,
    write=writing.write,
    outcomes=endings.outcomes,
    summary="build fireworks together, seeing every hand but your own",
    rule_labels=RULE_LABELS,
    stakes=_stakes,
    habits=habits_of,
)
