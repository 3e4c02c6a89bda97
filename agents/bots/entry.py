"""What the registry knows of a bot."""

from collections.abc import Callable
from dataclasses import dataclass

from game_core.policy import Policy
from game_core.settings import Settings


@dataclass(frozen=True)
class Bot:
    """A policy that needs no file.

    Attributes:
        create: Takes the game, and the options as keywords.
        summary: One line for `hanalab list`.
        game: The one game that it plays; None if it plays any.
        options: What may follow its name.
    """

    create: Callable[..., Policy]
    summary: str
    game: str | None = None
    options: type[Settings] = Settings
