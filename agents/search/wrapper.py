"""`search:AGENT` and its options."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from agents.search.base import Search
from game_core.errors import InputError
from game_core.policy import Policy


def search_wrapper(*searches: type[Search]) -> Callable[..., Search]:
    """The factory that wraps an agent in whichever of `searches` plays its game."""

    def wrap(
        agent: Policy,
        budget: Annotated[int | None, Field(ge=1000, le=10_000_000)] = None,
        endgame: Annotated[int | None, Field(ge=0)] = None,
        eta: Annotated[float | None, Field(gt=0, allow_inf_nan=True)] = None,
    ) -> Search:
        for search in searches:
            if isinstance(agent.game, search.game_type):
                return search.create(agent, budget, endgame, eta)
        names = " and ".join(search.game_type.name for search in searches)
        raise InputError(f"search plays {names}, not {agent.game.name}")

    return wrap
