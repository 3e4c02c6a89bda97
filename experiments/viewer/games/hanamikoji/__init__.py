"""Hanamikoji at the table."""

from collections.abc import Sequence
from pathlib import Path

from experiments.viewer.games.hanamikoji.narrator import HanamikojiNarrator
from experiments.viewer.games.hanamikoji.rules import RULE_LABELS
from experiments.viewer.games.hanamikoji.screen import HanamikojiScreen
from experiments.viewer.kit import Kit, Stakes, dealt
from game_core.game import Game
from game_core.records.record import GameRecord
from hanamikoji_env.records import files, match

# A score of -1, 0 or 1 is a chance of 0, 0.5 or 1.
_STAKES = Stakes("chance of winning", mistake=0.1, particles=1024, scale=0.5, offset=0.5)


def _deal(game: Game, names: Sequence[str], seed: int) -> GameRecord:
    return match.from_deals(dealt(game, seed), names)[0]


KIT = Kit(
    narrator=HanamikojiNarrator,
    screen=HanamikojiScreen,
    folder=Path(__file__).parent,
    bots=("greedy",),
    deal=_deal,
    checker=files.checker,
    write=files.write,
    summary="win the geishas' favour in a duel of offers",
    rule_labels=RULE_LABELS,
    stakes=lambda game: _STAKES,
)
