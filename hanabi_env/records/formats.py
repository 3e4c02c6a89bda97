"""The four formats that hanab.live has had, read into one shape."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from game_core.errors import InputError
from game_core.records.record import Stop
from game_core.records.text import Fields, shown
from hanabi_env.config import MAX_COLORS, MAX_PLAYERS, MAX_RANKS
from hanabi_env.records.options import OWN_KEY, own_entries, read_rules
from hanabi_env.state import COLOR_HINT, DISCARD, MAX_DECK, MAX_SUITS, PLAY, RANK_HINT

Item = TypeVar("Item")

NUMBERED_KINDS = (PLAY, DISCARD, COLOR_HINT, RANK_HINT)
"""The kind of move of each action type in formats 2 and 3. Two more types stop the game."""

STOPS = {"player": (4, 4), "timeout": (4, 3), "idle": (4, 6), "vote": (5, 10)}
"""For each reason to stop a game, its action's type and value in format 3."""

PERSONAL_STOPS = "player", "timeout"
ANONYMOUS_STOP = "anonymous_stop"
"""Our entry to say that a personal stop names a seat only because the site needs one."""

SITE = "hanab.live"

_FIRST_COLORS = 4  # Format 1 runs blue, green, yellow, red: the later formats' order backwards.


class Move(NamedTuple):
    """A play or discard of the card at deck position `target`, or a hint to seat `target`."""

    kind: int
    target: int
    value: int = 0  # The colour or rank named, from 0.


@dataclass(frozen=True)
class Log:
    """A game as its file tells it, not yet checked against the rules."""

    players: tuple[str, ...]
    deck: tuple[int, ...]
    moves: tuple[Move, ...]
    first_seat: int
    rules: dict[str, Any]
    source: str = ""
    stop: Stop | None = None
    deck_plays: bool = False
    bookmark: int = 0


def parse(game: Fields) -> Log:
    if game.game_name() not in (None, "hanabi") and "deck" not in game:
        raise InputError(f"it is a game of {shown(game['game'])}, not of hanabi")
    players = game.names("playerNames" if "playerNames" in game else "players", 2, MAX_PLAYERS)
    rules = read_rules(game, len(players))
    if "seed" in game and not game.get("deck"):
        raise InputError('it has a "seed" but no "deck", and only the site can deal from a seed')
    deck, actions = _objects(game, "deck"), _objects(game, "actions")
    version = _version(game, deck, actions)

    suits = list(range(MAX_SUITS))
    if version == 1:
        turned = min(_FIRST_COLORS, rules.get("colors", MAX_COLORS))
        suits[:turned] = reversed(suits[:turned])
    reader = _Reader(len(players), suits)
    read_action = {1: reader.nested, 4: reader.worded}.get(version, reader.numbered)
    if "actions" in (own := own_entries(game)):
        actions += _objects(own, "actions")
    events = _each(actions, "move", 1, read_action)
    moves = [event for event in events if isinstance(event, Move)]
    stops = {number: event for number, event in enumerate(events, 1) if isinstance(event, Stop)}
    if stops and min(stops) <= len(moves):
        raise InputError(f"move {min(stops)} stops the game, but more moves follow")
    stop = next(iter(stops.values()), None)
    return Log(
        players=players,
        deck=tuple(_each(deck, "card", 0, reader.card)),
        moves=tuple(moves),
        first_seat=_first_seat(game, len(players)),
        rules=rules,
        source="" if OWN_KEY in game else SITE,
        stop=Stop(stop.reason) if stop and own.get(ANONYMOUS_STOP) else stop,
        deck_plays=bool(Fields(game.get("options", {}), '"options"').get("deckPlays")),
    )


@dataclass(frozen=True)
class _Reader:
    """Reads one game's cards and actions."""

    players: int
    suits: list[int]

    def card(self, card: Fields) -> int:
        suit = card.integer(_suit_key(card), 0, MAX_SUITS - 1)
        return self.suits[suit] * MAX_RANKS + card.integer("rank", 1, MAX_RANKS) - 1

    def nested(self, action: Fields) -> Move | Stop:
        """Format 1."""
        if number := action.integer("type", 0, 2):
            return self._taken(PLAY if number == 1 else DISCARD, action, "target")
        clue = Fields(action["clue"], '"clue"')
        return self._hint(COLOR_HINT if clue.integer("type", 0, 1) else RANK_HINT, action, clue)

    def numbered(self, action: Fields) -> Move | Stop:
        """Formats 2 and 3."""
        number = action.integer("type", 0, len(NUMBERED_KINDS) + 1)
        if number >= len(NUMBERED_KINDS):
            codes = number, action.get("value")
            named = (reason for reason in STOPS if STOPS[reason] == codes)
            return self._stop(next(named, "vote" if number == 5 else "player"), action, "target")
        if (kind := NUMBERED_KINDS[number]) in (PLAY, DISCARD):
            return self._taken(kind, action, "target")
        return self._hint(kind, action, action)

    def worded(self, action: Fields) -> Move | Stop:
        """Format 4."""
        word = _word(action, "play", "discard", "clue", "gameOver")
        if word == "gameOver":
            condition = str(action.get("endCondition")).lower()
            named = (reason for reason in ("idle", "vote", "timeout") if reason in condition)
            return self._stop(next(named, "player"), action, "playerIndex")
        if word != "clue":
            return self._taken(PLAY if word == "play" else DISCARD, action, "order")
        clue = Fields(action["clue"], '"clue"')
        kind = COLOR_HINT if _word(clue, "color", "rank") == "color" else RANK_HINT
        return self._hint(kind, action, clue)

    def _stop(self, reason: str, action: Fields, key: str) -> Stop:
        seat = action.get(key)
        is_personal = reason in PERSONAL_STOPS and seat in range(self.players)
        return Stop(reason, int(seat) if is_personal else None)

    def _taken(self, kind: int, action: Fields, key: str) -> Move:
        return Move(kind, action.integer(key, 0, MAX_DECK - 1))

    def _hint(self, kind: int, action: Fields, clue: Fields) -> Move:
        seat = action.integer("target", 0, self.players - 1)
        if kind == COLOR_HINT:
            return Move(kind, seat, self.suits[clue.integer("value", 0, MAX_SUITS - 1)])
        return Move(kind, seat, clue.integer("value", 1, MAX_RANKS) - 1)


def _version(game: Fields, deck: list[Fields], actions: list[Fields]) -> int:
    if any(str(action.get("type", 0)).isalpha() for action in actions[:1]):
        return 4
    if any(_suit_key(card) == "suitIndex" for card in deck):
        return 3
    if "firstPlayer" in game or any("clue" in action for action in actions):
        return 1
    # Format 2 would read these as nothing but discards, which no game starts with, and blank hints.
    hintless = all(action.get("type") in (1, 2) and "value" not in action for action in actions)
    return 1 if actions and hintless else 2


def _suit_key(card: Fields) -> str:
    return "suit" if "suit" in card and "suitIndex" not in card else "suitIndex"


def _first_seat(game: Fields, players: int) -> int:
    options = Fields(game.get("options", {}), '"options"')
    for place, key in ((game, "firstPlayer"), (options, "startingPlayer")):
        if key in place:
            return place.integer(key, 0, players - 1)
    return 0


def _word(action: Fields, *words: str) -> str:
    for word in words:
        if str(action["type"]).lower() == word.lower():
            return word
    raise InputError(f'"type" must be one of {", ".join(words)}, not {shown(action["type"])}')


def _objects(game: Fields, key: str) -> list[Fields]:
    what = f'each entry of "{key}"'
    return [Fields(entry, what) for entry in game.array(key)]


def _each(
    entries: list[Fields], noun: str, first: int, read: Callable[[Fields], Item]
) -> list[Item]:
    """Read entries that errors number from `first`."""
    items: list[Item] = []
    try:
        for entry in entries:
            items.append(read(entry))
    except InputError as error:
        raise InputError(f"{noun} {first + len(items)}: {error}") from None
    return items
