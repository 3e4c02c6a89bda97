"""The text that asks for a move. It is written from the seat's view alone, so it hides the same."""

import inspect
from collections.abc import Sequence

from agents.outside.prompts import hanabi, hanamikoji
from game_core.game import Game
from game_core.types import Record
from hanabi_env.game import Hanabi
from hanamikoji_env.game import Hanamikoji

_REQUEST = "Choose one of the legal moves. End your reply with a line that has only its number."


def write(game: Game, view: Record, legal: Sequence[int], complaint: str | None = None) -> str:
    sections = _describe(game, view)
    sections["Legal moves"] = [f"{action}: {game.action_name(action)}" for action in legal]
    parts = ["\n".join([f"# {title}", *lines]) for title, lines in sections.items()]
    refusal = f"Your last reply was refused: {complaint}. " if complaint else ""
    return "\n\n".join([*parts, refusal + _REQUEST])


def _describe(game: Game, view: Record) -> dict[str, list[str]]:
    """The lines under each heading. A plug-in's game states its rules in its docstring."""
    if isinstance(game, Hanabi):
        return hanabi.describe(game.config, view)
    if isinstance(game, Hanamikoji):
        return hanamikoji.describe(game.config, view)
    rules = [f"You are seat {view['seat']} in {game.name}.", inspect.cleandoc(game.__doc__ or "")]
    options = [f"{key}: {value}" for key, value in game.config]
    return {"Rules": rules + options, "Position": [game.render_view(view)]}
