"""hanab.live's deck play: the last card of the deck, played unseen. Our rules have no such move."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from game_core.batch import Batch
from game_core.records.record import GameRecord
from game_core.types import Ints
from hanabi_env.records.ids import ids_of
from hanabi_env.state import PLAY


@dataclass(frozen=True)
class DeckPlayRecord(GameRecord):
    """A record whose `actions` end before a deck play, so that nothing learns from what follows.

    Attributes:
        later_actions: The action ids of the moves after the deck play.
    """

    later_actions: tuple[int, ...] = ()

    @property
    def turns(self) -> int:
        return len(self.actions) + 1 + len(self.later_actions)

    def play_on(self, games: Batch) -> Iterator[int | None]:
        with playing_deck(games, np.arange(1)):
            games.step([ids_of(self.game)[PLAY, 0, 0]])
        yield None
        for action in self.later_actions:
            games.step([action])
            yield action


@contextmanager
def playing_deck(games: Batch, rows: Ints) -> Iterator[None]:
    """In these games, make the block's play from slot 0 a play of the deck's last card.

    That card stands in the slot for the move, and afterwards the mover has their hand back.
    """
    if not len(rows):
        yield
        return
    states, size = games.states, len(games.game.cards)
    movers = rows, states["seat"][rows]
    hands, held = states["hands"][movers], states["held"][movers]
    states["hands"]["card"][*movers, 0] = states["deck"][rows, size - 1]
    yield
    states["hands"][movers], states["held"][movers], states["drawn"][rows] = hands, held, size
    games.show()
