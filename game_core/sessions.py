"""Policies that run code which takes one game at a time, and keeps its own objects for each."""

from abc import abstractmethod
from typing import Any, Protocol
from weakref import WeakSet

from game_core.game import Game
from game_core.policy import Policy
from game_core.types import Array, Bools


class Host(Protocol):
    """What holds the memories of games in play: a `Table`."""

    def memories_of(self, policy: "SessionPolicy") -> list[Array]: ...


class SessionPolicy(Policy):
    """A policy with a *session* for each game and seat, which lives outside of its memory array.

    A `Table` asks it about one game in each call, so that an error belongs to one game and no
    question is repeated. The table also tells it when a game is over.

    Attributes:
        name: What messages call it.
        games_at_once: How many of those calls may run at once, in threads.
        skips_failures: Whether an evaluation may go on without a game in which it has failed.
        watches: Whether its `watch` does anything.
        hosts: The tables at which it sits. It must keep the sessions of their games.
    """

    games_at_once = 1
    skips_failures = False
    watches = False

    def __init__(self, game: Game, name: str) -> None:
        super().__init__(game)
        self.name = name
        self.hosts: WeakSet[Host] = WeakSet()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"hosts": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, hosts=WeakSet())

    def prepare(self, views: Array, action_mask: Bools, memory: Array) -> None:
        """Hear of all the games in which it is about to `act`."""

    @abstractmethod
    def finish(self, view: Array, seat: int, memory: Array, streams: Array) -> None:
        """Take in the last position of one game. Each array has one row."""

    def close(self) -> None:
        """End whatever it has started. It can still play afterwards."""


def session_policy_in(policy: Policy) -> SessionPolicy | None:
    """The policy itself, or the one that it wraps as its `agent`, if that has sessions."""
    if isinstance(policy, SessionPolicy):
        return policy
    inner = getattr(policy, "agent", None)
    if not (isinstance(inner, Policy) and (found := session_policy_in(inner))):
        return None
    kept, own = unwrapped(policy.new_memory(1)), found.new_memory(1)
    return found if (kept.dtype, kept.shape) == (own.dtype, own.shape) else None


def unwrapped(memory: Array) -> Array:
    """The innermost agent's part of a memory. A wrapper keeps it in the field `agent`."""
    return unwrapped(memory["agent"]) if "agent" in (memory.dtype.names or ()) else memory
