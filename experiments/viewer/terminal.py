"""Playing by typed moves. It shows the same scenes as the page does."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from experiments.reports.tables import printable
from experiments.viewer.narrator import Json
from experiments.viewer.session import Session
from game_core.errors import InputError
from hanabi_env.config import LETTERS

_SUIT_STYLES = {"white": "default", "teal": "cyan", "rainbow": "magenta", "black": "bright_black"}
_GEISHA_STYLES = ("red", "yellow", "magenta", "blue", "dark_orange", "green", "hot_pink")
_LABEL = 12


def play(session: Session, console: Console) -> None:
    """Play until the game ends, the person types `quit`, or the input runs out."""
    screen = _SCREENS[session.game.name](session)
    told = 0
    while True:
        state = session.state()
        *interludes, scene = state["scenes"]
        lines = [screen.event(event) for event in state["log"][told:]]
        for interlude in interludes:  # It stands before the last event, which is the new deal.
            lines[-1:-1] = [Text(), *screen.table(interlude), Text()]
        if scene["seat"] in (None, session.seat):
            lines += [Text(), *screen.table(scene), Text()]
        if verdict := scene["verdict"]:
            lines.append(Text(printable(f"{verdict['headline']}. {verdict['words']}"), "bold"))
        for line in lines:
            console.print(line, soft_wrap=True)
        told = len(state["log"])
        if session.mover not in (None, session.seat):
            session.advance()
        elif session.done or not _take_turn(session, console, screen.usage):
            return
        elif not session.story.record.actions:
            told = 0


def _take_turn(session: Session, console: Console, usage: str) -> bool:
    """Ask until the person moves or has the cards dealt again; False if they leave instead."""
    view = session.narrator.seen(session.story.moments[-1])
    console.print(f"{usage}; or new, quit", style="dim", soft_wrap=True)
    while True:
        try:
            text = console.input("> ", markup=False).strip()
        except EOFError:
            return False
        if text.lower() in ("quit", "q", "exit"):
            return False
        try:
            if text.lower() == "new":
                session.deal_again()
            else:
                session.move(session.narrator.parse(view, text))
        except InputError as error:
            console.print(printable(error), style="red", soft_wrap=True)
        else:
            return True


class _Screen:
    """One game's scenes and events as lines of text."""

    usage: str
    styles: Sequence[str]

    def __init__(self, session: Session) -> None:
        self.setup = session.narrator.setup()
        self.names = list(map(printable, session.narrator.names))

    def table(self, scene: Json) -> Iterator[Text]:
        raise NotImplementedError

    def event(self, event: Json) -> Text:
        line = Text("" if event["seat"] is None else f"{self.names[event['seat']]} ")
        for part in event["words"]:
            if isinstance(part, str):
                line.append(printable(part))
            else:
                line.append(self.painted(part["text"], part["suit"]))
        return line

    def painted(self, text: str, suit: int | None) -> Text:
        return Text(text, "bold" if suit is None else f"bold {self.styles[suit]}")

    def row(self, label: str, cells: Sequence[Text], width: int = 0) -> Text:
        line = Text(label.ljust(_LABEL) + " ")
        for cell in cells:
            line += cell + " " * max(1, width - len(cell))
        line.rstrip()
        return line


class _HanabiScreen(_Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.styles = [_SUIT_STYLES.get(suit, suit) for suit in self.setup["suits"]]
        self.letters = [LETTERS[suit] for suit in self.setup["suits"]]
        seat = "SEAT " * (len(self.names) > 2)
        self.usage = f"Type play CARD, discard CARD, hint {seat}COLOUR or hint {seat}RANK"

    def table(self, scene: Json) -> Iterator[Text]:
        left = "" if scene["turnsLeft"] is None else f"   Turns left {scene['turnsLeft']}"
        yield Text(f"Hints {scene['tokens']}   Lives {scene['lives']}   Deck {scene['deck']}{left}")
        yield self.row("Fireworks", [self._card(top) for top in enumerate(scene["fireworks"])])
        yield self.row("Discards", list(map(self._card, scene["discards"])))
        width, longest = len(self.letters) + self.setup["ranks"] + 3, max(map(len, scene["hands"]))
        yield self.row("", [Text(f"card {n + 1}", "dim") for n in range(longest)], width)
        for seat, hand in enumerate(scene["hands"]):
            yield Text(f"Seat {seat}: {self.names[seat]}")
            yield self.row("  holds", [self._card(card["face"]) for card in hand], width)
            yield self.row("  may be", list(map(self._allowed, hand)), width)

    def _card(self, face: Sequence[int] | None) -> Text:
        if face is None:
            return Text("??")
        return self.painted(f"{self.letters[face[0]]}{face[1]}", face[0])

    def _allowed(self, card: Json) -> Text:
        suits = "".join(self.letters[suit] for suit in card["suits"])
        return Text(f"{suits} {''.join(map(str, card['ranks']))}", "" if card["touched"] else "dim")


class _HanamikojiScreen(_Screen):
    usage = "Type secret A, trade-off A B, gift A B C, competition A B | C D, or take and your pick"
    styles = _GEISHA_STYLES

    def table(self, scene: Json) -> Iterator[Text]:
        scored = scene["seat"] is None
        yield Text(f"Round {scene['round']}   " + ("Scored" if scored else f"Deck {scene['deck']}"))
        yield self.row("Geishas", self._cards(range(len(scene["favors"]))), 4)
        for seat, side in enumerate(scene["seats"]):
            marks = ["*" * (favored == seat) for favored in scene["favors"]]
            won = [Text(f"{n}{mark}") for n, mark in zip(side["won"], marks, strict=True)]
            yield Text(f"{self.names[seat]}: charm {side['charm']}, geishas {side['geishas']} (*)")
            yield self.row("  side", won, 4)
            tiles = list(zip(self.setup["tiles"], side["tiles"], strict=True))
            for label, cards in [("hand", side["hand"]), *((t["name"], c) for t, c in tiles)]:
                if cards:
                    yield self.row(f"  {label}", self._cards(cards))
            if unused := [tile["name"] for tile, cards in tiles if cards is None]:
                yield self.row("  actions", [Text(", ".join(unused))])
        if scene["offer"]:
            lots = (Text(" ").join(self._cards(lot)) for lot in scene["offer"])
            yield self.row("On offer", [Text(" | ").join(lots)])

    def _cards(self, cards: Sequence[int | None]) -> list[Text]:
        names = self.setup["suits"]
        return [Text("??") if card is None else self.painted(names[card], card) for card in cards]


_SCREENS = {"hanabi": _HanabiScreen, "hanamikoji": _HanamikojiScreen}
