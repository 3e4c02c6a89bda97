"""`search:AGENT` and its options."""

from typing import Annotated

from pydantic import Field

from agents.policies.trained import TrainedPolicy
from agents.search.hanabi.search import HanabiSearch
from agents.search.hanamikoji.search import HanamikojiSearch
from game_core.errors import InputError
from game_core.policy import Policy
from hanabi_env.game import Hanabi
from hanabi_env.state import MAX_DECK
from hanamikoji_env.game import Hanamikoji

# A network's mistakes are smaller than a bot's. It takes more and shorter rollouts to see them.
_NETWORK_BUDGET, _NETWORK_ENDGAME = 24_000, 24
_BOT_BUDGET, _HANAMIKOJI_BUDGET = 10_000, 3_000


def make_search(
    agent: Policy,
    budget: Annotated[int | None, Field(ge=1000, le=10_000_000)] = None,
    endgame: Annotated[int | None, Field(ge=0, le=MAX_DECK)] = None,
) -> Policy:
    if isinstance(agent.game, Hanabi):
        is_network = isinstance(agent, TrainedPolicy)
        if budget is None:
            budget = _NETWORK_BUDGET if is_network else _BOT_BUDGET
        if endgame is None:
            endgame = _NETWORK_ENDGAME if is_network else MAX_DECK
        return HanabiSearch(agent, budget, endgame)
    if not isinstance(agent.game, Hanamikoji):
        raise InputError(f"search plays hanabi and hanamikoji, not {agent.game.name}")
    if endgame is not None:
        raise InputError("search.endgame is an option for hanabi, not for hanamikoji")
    return HanamikojiSearch(agent, budget or _HANAMIKOJI_BUDGET)
