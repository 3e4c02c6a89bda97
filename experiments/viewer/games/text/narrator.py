"""A game told by its own `render_view` and `action_name`."""

import inspect
from collections.abc import Iterator, Sequence

from rich.text import Text

from experiments.reports.tables import printable
from experiments.viewer.narrator import Json, Moment, Narrator, plain
from experiments.viewer.screen import Screen
from game_core.errors import InputError
from game_core.types import Record


class TextNarrator(Narrator):
    def setup(self) -> Json:
        return {}

    def rules(self) -> dict[str, list[str]]:
        """The docstring of the game's class, and the values of its options."""
        paragraphs = inspect.cleandoc(type(self.game).__doc__ or "").split("\n\n")
        options = ", ".join(f"{key}={value}" for key, value in self.game.config)
        return {
            "The game": [" ".join(paragraph.split()) for paragraph in paragraphs],
            "Options": [options or "There are none."],
        }

    def table(self, view: Record) -> Json:
        render = self.game.render_text if self.viewer is None else self.game.render_view
        return {"text": render(view)}

    def event(self, before: Record, after: Record, moment: Moment) -> Json:
        """Another seat's move goes unnamed, since its name may be that of a hidden card."""
        seat = int(before["seat"])
        if self.viewer in (None, seat) and moment.action is not None:
            return {"seat": seat, "words": [f"chose {self.game.action_name(moment.action)}"]}
        return {"seat": seat, "words": ["moved"]}

    def verdict(self, view: Record) -> Json:
        whose = "the team" if self.game.cooperative else f"seat 0 ({self.names[0]})"
        return {"headline": f"Score {view['score']}", "words": f"For {whose}.", "cheer": False}

    def option(self, view: Record, action: int) -> Json:
        return {"action": action, "words": [self.game.action_name(action)], "kind": "move"}

    def parse(self, view: Record, text: str) -> int:
        """A move's name, or else its number."""
        actions, typed = range(self.game.actions.size), " ".join(text.split())
        for spell in (self.game.action_name, lambda a: self.game.action_name(a).lower(), str):
            spellings = [spell(action) for action in actions]
            for form in (typed, typed.lower()):
                if form in spellings:
                    return spellings.index(form)
        raise InputError("type the name of a move, or its number")


class TextScreen(Screen):
    def table(self, scene: Json) -> Iterator[Text]:
        return (Text(printable(line)) for line in scene["text"].expandtabs().splitlines())

    def usage(self, options: Sequence[Json]) -> str:
        moves = ", ".join(f"{plain(option['words'])} [{option['action']}]" for option in options)
        return f"Type a move or its number: {printable(moves)}"
