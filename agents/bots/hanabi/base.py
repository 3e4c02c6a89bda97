"""What Hanabi's bots share: their base class, and the words in which their rules name a move."""

from collections.abc import Mapping
from typing import ClassVar

from game_core.bits import count, nth
from game_core.errors import InputError
from game_core.jit import inline
from game_core.policy import Policy
from game_core.types import Record
from hanabi_env.actions import encode
from hanabi_env.game import Hanabi
from hanabi_env.state import COLOR_HINT, DISCARD, PLAY, RANK_HINT

NONE = -1
"""No slot, or no move: what a rule returns when it does not apply."""


class HanabiBot(Policy):
    """A compiled policy for Hanabi.

    Attributes:
        refuses: The rule options under which its conventions make no sense, and why.
    """

    refuses: ClassVar[Mapping[tuple[str, str], str]] = {}
    game: Hanabi

    def __init__(self, game: Hanabi) -> None:
        super().__init__(game)
        for (option, value), reason in self.refuses.items():
            if getattr(game.config, option) == value:
                name = type(self).__name__.lower()
                raise InputError(f"{name} does not play with {option}={value}: {reason}")


@inline
def play(rules: Record, slot: int) -> int:
    return NONE if slot == NONE else encode(rules, PLAY, 0, slot)


@inline
def discard(rules: Record, slot: int) -> int:
    return NONE if slot == NONE else encode(rules, DISCARD, 0, slot)


@inline
def hint_rank(rules: Record, offset: int, card: int) -> int:
    return encode(rules, RANK_HINT, offset, rules.rank_of[card])


@inline
def hint_color(rules: Record, offset: int, card: int) -> int:
    """The hint of a card's colour. Any colour touches a rainbow card; this takes the first."""
    return encode(rules, COLOR_HINT, offset, nth(rules.colors_touching[card], 0))


@inline
def chance(candidates: int, cards: int) -> float:
    """How likely a card that is any of `candidates` is to be one of `cards`."""
    return count(candidates & cards) / count(candidates)


@inline
def surely(candidates: int, cards: int) -> bool:
    return candidates & ~cards == 0
