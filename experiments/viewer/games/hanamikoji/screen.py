"""Hanamikoji in a terminal."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from experiments.viewer.narrator import Json
from experiments.viewer.screen import Screen


class HanamikojiScreen(Screen):
    styles = ("red", "yellow", "magenta", "blue", "dark_orange", "green", "hot_pink")

    def usage(self, options: Sequence[Json]) -> str:
        return "Type secret A, trade-off A B, gift A B C, competition A B | C D or take A"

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
