"""A person at a table with agents, game after game. The browser and the terminal both use it."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from experiments.viewer.advice import advice_of
from experiments.viewer.games import kit_of
from experiments.viewer.kit import dealt
from experiments.viewer.names import unnumbered
from experiments.viewer.narrator import Json
from experiments.viewer.partners import Partner, adviser, without_search
from experiments.viewer.saves import Saves
from experiments.viewer.story import Story
from game_core.errors import IllegalMoveError, InputError, check_integer
from game_core.policy import Policy
from game_core.records.record import GameRecord
from game_core.streams import MAX_SEED
from game_core.table import VACANT, Table


class OutOfTurnError(InputError):
    """A request that does not fit where the game stands, as from a page that has fallen behind."""


class Session:
    """It resumes the table's last game if that is unfinished, and saves after every move.

    Args:
        agents: One for each seat but the person's, in order.
        names: One for each seat.
        seat: The person's.
        folder: Where games are saved.
        seed: Fixes the deals and the agents' randomness; by default they differ every time.
        resume: A saved game to take up in place of the last, or False for a new deal.

    Attributes:
        is_resumed: Whether its first game was a saved one.
    """

    def __init__(
        self,
        agents: Sequence[Policy],
        names: Sequence[str],
        seat: int,
        folder: Path,
        seed: int | None = None,
        resume: GameRecord | bool = True,
    ) -> None:
        self.game = game = agents[0].game
        self.seat = check_integer("the seat", seat, 0, game.players - 1)
        self.agents, self.names = list(agents), list(names)
        self.kit = kit_of(game)
        if seed is not None:
            check_integer("seed", seed, 0, MAX_SEED)
        self._seeds, self._is_seeded = np.random.default_rng(seed), seed is not None
        self._warm_up()
        self.saves = Saves(folder, game, names, seed)
        fresh = self._deal()  # Even if unused, so that a seed leads to the same later rounds.
        self.narrator = self.kit.narrator(fresh, seat, as_you=True)
        try:
            record = self._open(resume, fresh)
            self.is_resumed = record is not fresh
            self._sit(record)
        except OSError as error:
            self.close()
            raise InputError(
                f"cannot save games in {self.saves.folder}: {error.strerror}"
            ) from None

    @property
    def partners(self) -> list[Partner]:
        names = [name for seat, name in enumerate(unnumbered(self.names)) if seat != self.seat]
        return list(map(Partner, names, self.agents))

    @functools.cached_property
    def adviser(self) -> Partner:
        others = [partner.name for partner in self.partners]
        return adviser(self.game, others, self.partners)

    @functools.cached_property
    def habits(self) -> list[Json]:
        """For each of the different partners, its `name` and its strongest `habits`."""
        if self.kit.habits is None:
            return []
        blueprints = {partner.name: without_search(partner).policy for partner in self.partners}
        return [{"name": name, "habits": self.kit.habits(own)} for name, own in blueprints.items()]

    @property
    def done(self) -> bool:
        return self.story.done

    @property
    def mover(self) -> int | None:
        return None if self.done else int(self.story.games.turn.seat[0])

    @property
    def position(self) -> str:
        """A name for this position of this game, by which a repeated request is known."""
        return f"{self.saves.path.stem}/{len(self.story.record.actions)}"

    def state(self) -> Json:
        """All that the person is told. `scenes` ends with the table as it is now."""
        moments, narrator = self.story.moments, self.narrator
        shown = moments[-2:] if len(moments) > 1 and moments[-2].interlude else moments[-1:]
        view = narrator.view_of(moments[-1])
        legal = np.flatnonzero(self.story.games.turn.action_mask[0]).tolist()
        return {
            "position": self.position,
            "scenes": list(map(narrator.scene, shown)),
            "log": narrator.log(moments),
            "options": [narrator.option(view, a) for a in legal] if self.mover == self.seat else [],
        }

    def move(self, action: int) -> None:
        """Make the person's move."""
        self._require_turn()
        games = self.story.games
        check_integer("the action", action, 0, self.game.actions.size - 1)
        if not games.turn.action_mask[0, action]:
            reason = self.game.why_illegal(games.states[0], action)
            raise IllegalMoveError(f"that move is illegal: {reason}")
        self._choose()
        self._make(action)

    def suggest(self) -> Json:
        """The `option` that the adviser would choose in the person's seat, and its `name`."""
        self._require_turn()
        record, (name, policy) = self.story.record, self.adviser
        action = advice_of(policy, record, [self.seat]).probabilities[len(record.actions)].argmax()
        view = self.narrator.view_of(self.story.moments[-1])
        return {"name": name, "option": self.narrator.option(view, int(action))}

    def advance(self) -> None:
        """Let the agent whose turn it is make its move."""
        if self.mover in (None, self.seat):
            raise OutOfTurnError("the game is over" if self.done else "it is your turn")
        self._make(self._choose())

    def deal_again(self) -> None:
        self._sit(self._open(False, self._deal()))

    def next_seed(self) -> int | None:
        """For the table that the person moves on to."""
        return self._new_seed() if self._is_seeded else None

    def close(self) -> None:
        self.saves.close()

    def _require_turn(self) -> None:
        if self.mover != self.seat:
            raise OutOfTurnError("the game is over" if self.done else "it is not your turn")

    def _deal(self) -> GameRecord:
        return self.kit.deal(self.game, self.names, self._new_seed())

    def _open(self, resume: GameRecord | bool, fresh: GameRecord) -> GameRecord:
        if isinstance(resume, GameRecord):
            return self.saves.take(resume)
        if resume and (last := self.saves.resume()):
            return last
        self.saves.start(fresh)
        return fresh

    def _sit(self, record: GameRecord) -> None:
        """Take up a game. The agents go through its past, which rebuilds their memories."""
        self.story = Story(record, self._new_seed())
        seating = np.insert(np.arange(len(self.agents)), self.seat, VACANT)
        self._table = Table(self.story.games, self.agents, seating[None])
        self._choice: int | None = None
        self.story.catch_up(self._table.choose)

    def _choose(self) -> int:
        """Show the agents this position: once, even if its move has to be tried again."""
        if self._choice is None:
            self._choice = int(self._table.choose()[0])
        return self._choice

    def _make(self, action: int) -> None:
        self.story.move(action, self.saves.save)
        self._choice = None

    def _new_seed(self) -> int:
        return int(self._seeds.integers(MAX_SEED, dtype=np.uint64))

    def _warm_up(self) -> None:
        """Compile or load the agents' kernels now, and not while the person waits for a move."""
        for agent in self.agents:
            games = dealt(self.game, 0)
            games.step(Table(games, [agent]).choose())
