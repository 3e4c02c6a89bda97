"""Playing by typed moves. It shows the same scenes as the page does."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from experiments.reports.tables import printable
from experiments.viewer.screen import Screen
from experiments.viewer.session import Session
from game_core.errors import InputError

_COMMANDS = "rules, suggest, new, quit"


def play(session: Session, console: Console) -> None:
    """Play until the game ends, the person types `quit`, or the input runs out."""
    screen = session.kit.screen(session.narrator)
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
        if state["options"]:
            lines.append(Text(f"{screen.usage(state['options'])}; or {_COMMANDS}", "dim"))
        for line in lines:
            console.print(line, soft_wrap=True)
        told = len(state["log"])
        if session.mover not in (None, session.seat):
            session.advance()
        elif session.done or not _take_turn(session, console, screen):
            return
        elif not session.story.record.actions:
            told = 0


def _take_turn(session: Session, console: Console, screen: Screen) -> bool:
    """Ask until the person moves or has the cards dealt again; False if they leave instead."""
    view = session.narrator.view_of(session.story.moments[-1])
    while True:
        try:
            text = console.input("> ", markup=False).strip()
        except EOFError:
            return False
        match text.lower():
            case "quit" | "q" | "exit":
                return False
            case "new":
                session.deal_again()
                return True
            case "rules":
                console.print(*_rules(session), sep="\n")
            case "suggest":
                advice = session.suggest()
                words = [f"{advice['name']} suggests: ", *advice["option"]["words"]]
                console.print(screen.phrase(words), soft_wrap=True)
            case _:
                try:
                    session.move(session.narrator.parse(view, text))
                    return True
                except InputError as error:
                    console.print(printable(error), style="red", soft_wrap=True)


def _rules(session: Session) -> Iterator[Text]:
    sections = session.narrator.rules() | {
        f"The habits of {partner['name']}, when it plays with itself": [
            f"{habit['sentence']}: {habit['share']:.0%}" for habit in partner["habits"]
        ]
        for partner in session.habits
    }
    for heading, paragraphs in sections.items():
        yield Text(printable(heading), "bold")
        yield from (Text(f"  {printable(paragraph)}") for paragraph in paragraphs)
