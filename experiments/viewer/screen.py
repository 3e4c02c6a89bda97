"""A narrator's scenes and events as lines for a terminal."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from rich.text import Text

from experiments.reports.tables import printable
from experiments.viewer.narrator import Json, Narrator, Words

_LABEL = 12


class Screen(ABC):
    """One game in a terminal.

    Attributes:
        styles: The colour of each suit.
    """

    styles: Sequence[str] = ()

    def __init__(self, narrator: Narrator) -> None:
        self.setup = narrator.setup()
        self.names = list(map(printable, narrator.names))
        self.titles = list(map(printable, narrator.titles))

    @abstractmethod
    def table(self, scene: Json) -> Iterator[Text]: ...

    @abstractmethod
    def usage(self, options: Sequence[Json]) -> str:
        """How to type a move."""

    def event(self, event: Json) -> Text:
        mover = "" if event["seat"] is None else f"{self.names[event['seat']]} "
        sequel = [". ", *event["sequel"]] if "sequel" in event else []
        return self.phrase([mover, *event["words"], *sequel])

    def phrase(self, words: Words) -> Text:
        return Text.assemble(
            *(printable(part) if isinstance(part, str) else self.painted(**part) for part in words)
        )

    def painted(self, text: str, suit: int | None) -> Text:
        return Text(text, "bold" if suit is None else f"bold {self.styles[suit]}")

    def row(self, label: str, cells: Sequence[Text], width: int = 0) -> Text:
        line = Text(label.ljust(_LABEL) + " ")
        for cell in cells:
            line += cell + " " * max(1, width - len(cell))
        line.rstrip()
        return line
