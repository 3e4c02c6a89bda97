"""What the start screen offers, and the table that the person has chosen there.

All that it is asked comes from a browser, so agents and saved games are only ever looked up.
"""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from experiments.viewer import form, partners, saves
from experiments.viewer.games import kit_named, kit_of
from experiments.viewer.names import numbered, shown_names, unnumbered
from experiments.viewer.narrator import Json
from experiments.viewer.partners import Partner
from experiments.viewer.session import OutOfTurnError, Session
from experiments.viewer.story import Story
from game_core.errors import InputError, check_integer
from game_core.game import GAMES, Game
from game_core.records.record import GameRecord

SAVED_SHOWN = 20


class Lobby:
    """One person's tables, of which one is in use.

    Args:
        session: The first. Its agents stay on offer, whatever they are.
        is_chosen: Whether the person has asked for that table, and needs no start screen.
        notice: A line for that table's page to show.
    """

    def __init__(self, session: Session, is_chosen: bool = True, notice: str = "") -> None:
        self.session, self.is_chosen, self.notice = session, is_chosen, notice
        self._root, self._person = session.saves.folder.parent, session.names[session.seat]
        self._first_game, self._first_partners = session.game, dict(session.partners)
        if not (is_chosen or session.is_resumed):
            session.saves.drop_deal()  # Nobody has asked for this deal, so it is not to be listed.

    def games(self) -> list[Json]:
        return [
            {"name": entry.name, "summary": kit_named(entry.name).summary or entry.summary}
            for entry in GAMES.entries()
        ]

    def current(self) -> Json:
        """The choices that would lead to the table in use. A default partner is no choice."""
        session, game = self.session, self.session.game
        partner, default = session.partners[0].name, next(iter(self._offered(game)))
        return {
            "game": game.name,
            "rules": form.changed_rules(game),
            "partner": None if partner == default else partner,
            "seat": session.seat,
        }

    def offer(self, name: str, rules: Mapping[str, Any]) -> Json:
        """The rule options of a game, with the values that `rules` lead to, and its partners."""
        game = form.game_of(name, rules)
        lines = self._offered(game)
        return {
            "players": game.players,
            "cooperative": game.cooperative,
            "changed": form.changed_rules(game),
            "options": form.fields(game),
            "partners": [{"name": name, "summary": line} for name, line in lines.items()],
        }

    def sit(self, name: str, rules: Mapping[str, Any], partner: str, seat: int) -> None:
        """Deal a new game, with `partner` in every other seat."""
        game = form.game_of(name, rules)
        names = [partner] * (game.players - 1)
        names.insert(check_integer("the seat", seat, 0, game.players - 1), self._person)
        self._move_to(game, numbered(names), seat, resume=False)

    def resume(self, game_id: str) -> None:
        if game_id != self.session.saves.path.stem:
            record = saves.find_saved(self._root, game_id)
            if self._person not in unnumbered(record.players):
                raise InputError(f"that game was not played by {self._person}")
            self._move_to(record.game, record.players, self.seat_in(record), record)
        self.is_chosen = True

    def saved(self, skip: int = 0) -> Json:
        """Some of the saved `games`, the latest first, and where the `next` start, if any do."""
        files = saves.saved_files(self._root)[skip:]
        shown = (_summary(path, path.stat().st_mtime_ns) for path in files[:SAVED_SHOWN])
        following = skip + SAVED_SHOWN if len(files) > SAVED_SHOWN else None
        return {"games": list(filter(None, shown)), "next": following}

    def finished(self, game_id: str) -> GameRecord:
        """A saved game whose cards are no secret any more."""
        record = saves.find_saved(self._root, game_id)
        if not kit_of(record.game).outcomes([record])[0]["finished"]:
            raise OutOfTurnError("the replay shows every card, so it waits for the game's end")
        return record

    def seat_in(self, record: GameRecord) -> int:
        return partners.person_seat(record.players, self._person)

    def adviser(self, record: GameRecord) -> Partner:
        seated = self._first_partners if record.game == self._first_game else {}
        return partners.adviser(record.game, record.players, [*map(Partner._make, seated.items())])

    def commentator(self, record: GameRecord) -> Partner:
        """Whose probabilities a replay shows: the first agent of its game that is on offer."""
        for name in unnumbered(record.players):
            try:
                return partners.without_search(self._partner(name, record.game))
            except InputError:
                continue
        return self.adviser(record)

    def close(self) -> None:
        self.session.close()

    def _offered(self, game: Game) -> dict[str, str]:
        lines = partners.offered(game)
        own = self._first_partners if game == self._first_game else {}
        named = [name for name in own if name not in lines]
        return dict.fromkeys(named, "the agent that this table was opened with") | lines

    def _partner(self, name: str, game: Game) -> Partner:
        if game == self._first_game and name in self._first_partners:
            return Partner(name, self._first_partners[name])
        return partners.load_listed(name, game)

    def _move_to(
        self, game: Game, names: Sequence[str], seat: int, resume: GameRecord | bool
    ) -> None:
        others = [name for index, name in enumerate(unnumbered(names)) if index != seat]
        policies = {name: self._partner(name, game).policy for name in set(others)}
        team, left = [policies[name] for name in others], self.session
        self.session = Session(team, names, seat, self._root, left.next_seed(), resume)
        if self.is_chosen:
            left.saves.drop_deal()  # The person has seen that deal, and walked away.
        left.close()
        self.is_chosen, self.notice = True, ""


@functools.lru_cache(maxsize=1024)
def _summary(path: Path, modified: int) -> Json | None:
    """A saved game's line. That of an unfinished one tells no more than its players all know."""
    if (record := saves.read_saved(path)) is None:
        return None
    kit, story = kit_of(record.game), Story(record)
    story.catch_up()
    verdict = kit.narrator(record, None).scene(story.moments[-1])["verdict"] if story.done else None
    return {
        "id": saves.id_of(path),
        "game": record.game.name,
        "players": shown_names(record.players)[1],
        "time": modified // 10**6,
        "moves": len(record.actions),
        "result": verdict and verdict["headline"],
        "reviewable": kit.stakes is not None,
    }
