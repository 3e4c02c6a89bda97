"""Any other game at the table, through its text rendering."""

from pathlib import Path

from experiments.viewer.games.text import records
from experiments.viewer.games.text.narrator import TextNarrator, TextScreen
from experiments.viewer.kit import Kit

KIT = Kit(
    narrator=TextNarrator,
    screen=TextScreen,
    folder=Path(__file__).parent,
    bots=("random",),
    deal=records.deal,
    checker=records.checker,
    write=records.write,
    replay=records.SeededReplay,
    outcomes=records.outcomes,
)
