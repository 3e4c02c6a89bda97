"""A record, played through and kept moment by moment."""

from collections.abc import Callable

from experiments.viewer.games import kit_of
from experiments.viewer.narrator import Moment
from game_core.records.record import GameRecord


class Story:
    """One game, from its deal to where it stands.

    Args:
        record: Its deal, and the moves to come with `catch_up`.
        seed: Fixes whatever the record leaves to chance.

    Attributes:
        games: The game, as a batch of one.
        moments: All that there has been to show.
    """

    def __init__(self, record: GameRecord, seed: int = 0) -> None:
        kit = kit_of(record.game)
        self.record = record
        self._replay, self._narrator = kit.replay(record, seed), kit.narrator(record, None)
        self.games = self._replay.games
        self.moments = [Moment(self.games.states.copy())]

    @property
    def done(self) -> bool:
        return bool(self.games.turn.done[0])

    def catch_up(self, before_move: Callable[[], object] = lambda: None) -> None:
        """Make the recorded moves, with a call before each of the record's `actions`."""
        moves = self._replay.follow([self.record])
        next(moves, None)
        for action in self.record.actions:
            before_move()
            next(moves, None)
            self._note(action)
        for unusual in self.record.play_on(self.games):
            self._note(unusual)

    def move(self, action: int, save: Callable[[GameRecord], None]) -> None:
        """Make one more move. If the longer record cannot be saved, the move is taken back."""
        snapshot = self.games.snapshot()
        self.games.step([action])
        record = self.record.followed_by(action, self.games.states[0])
        try:
            save(record)
        except OSError:
            self.games.restore(snapshot)
            raise
        self.record = record
        self._note(action)

    def _note(self, action: int | None) -> None:
        before = self.moments[-1]
        after = Moment(self.games.states.copy(), before.turn + 1, action)
        self.moments += self._narrator.moments_of(before, after)
