"""Hanabi in a terminal."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from experiments.viewer.narrator import Json, Narrator
from experiments.viewer.screen import Screen
from hanabi_env.config import LETTERS

_STYLES = {"white": "default", "teal": "cyan", "rainbow": "magenta", "black": "bright_black"}


class HanabiScreen(Screen):
    def __init__(self, narrator: Narrator) -> None:
        super().__init__(narrator)
        self.styles = [_STYLES.get(suit, suit) for suit in self.setup["suits"]]
        self.letters = [LETTERS[suit] for suit in self.setup["suits"]]

    def usage(self, options: Sequence[Json]) -> str:
        seat = "SEAT " * (len(self.names) > 2)
        return f"Type play CARD, discard CARD, hint {seat}COLOUR or hint {seat}RANK"

    def table(self, scene: Json) -> Iterator[Text]:
        left = "" if scene["turnsLeft"] is None else f"   Turns left {scene['turnsLeft']}"
        yield Text(f"Hints {scene['tokens']}   Lives {scene['lives']}   Deck {scene['deck']}{left}")
        yield self.row("Fireworks", [self._card(top) for top in enumerate(scene["fireworks"])])
        yield self.row("Discards", list(map(self._card, scene["discards"])))
        width, longest = len(self.letters) + self.setup["ranks"] + 3, max(map(len, scene["hands"]))
        yield self.row("", [Text(f"card {n + 1}", "dim") for n in range(longest)], width)
        for seat, hand in enumerate(scene["hands"]):
            yield Text(f"Seat {seat}: {self.titles[seat].removesuffix(f' (seat {seat})')}")
            yield self.row("  holds", [self._card(card["face"]) for card in hand], width)
            yield self.row("  may be", list(map(self._allowed, hand)), width)

    def _card(self, face: Sequence[int] | None) -> Text:
        if face is None:
            return Text("??")
        return self.painted(f"{self.letters[face[0]]}{face[1]}", face[0])

    def _allowed(self, card: Json) -> Text:
        suits = "".join(self.letters[suit] for suit in card["suits"])
        return Text(f"{suits} {''.join(map(str, card['ranks']))}", "" if card["touched"] else "dim")
