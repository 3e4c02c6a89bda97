"""The games and agents that have names. The built-in ones are registered here."""

from collections.abc import Mapping
from typing import Any, cast

from agents.bots.hanabi import BOTS as HANABI_BOTS
from agents.bots.hanabi.forgetful import Forgetful
from agents.bots.hanamikoji import Greedy
from agents.bots.uniform import Uniform
from agents.search.base import Search
from agents.search.hanabi.search import HanabiSearch
from agents.search.hanamikoji.cfr import Equilibrium
from agents.search.hanamikoji.ismcts import Ismcts
from agents.search.hanamikoji.search import HanamikojiSearch
from agents.search.wrapper import search_wrapper
from game_core.errors import InputError
from game_core.game import GAMES, Game, make_game
from game_core.policy import Policy
from game_core.registry import Registry
from hanabi_env.game import Hanabi
from hanamikoji_env.game import Hanamikoji
from toy_env.games import LeverGame, MatrixGame

__all__ = ["AGENTS", "DEFAULT_GAME", "GAMES", "WRAPPERS", "make_bot", "make_game", "search_over"]

DEFAULT_GAME = Hanabi.name

WRAPPERS: Registry[Policy] = Registry("wrapper", ("agent",))
"""What may stand before an agent, as in `forgetful:piers`. Each is created from that policy."""

WRAPPERS.register("forgetful", game=Hanabi.name, summary="AGENT, but forgetting hints")(Forgetful)
WRAPPERS.register("search", summary="AGENT, improved by looking ahead")(
    search_wrapper(HanabiSearch, HanamikojiSearch)
)

AGENTS: Registry[Policy] = Registry("agent", ("game",), reserved_names=("forgetful", "search"))
"""The policies that need no file. Each is created from the game."""

AGENTS.register("random", summary="any legal move, all equally likely")(Uniform)
for _name, (_bot, _summary) in HANABI_BOTS.items():
    AGENTS.register(_name, game=Hanabi.name, summary=_summary)(_bot)
for _name, _bot, _summary in (
    ("greedy", Greedy, "the best outlook one move ahead"),
    ("ismcts", Ismcts, "tree search over resampled deals"),
    ("equilibrium", Equilibrium, "solves a small game first"),
):
    AGENTS.register(_name, game=Hanamikoji.name, summary=_summary)(_bot)

for _game in (Hanabi, Hanamikoji, MatrixGame, LeverGame):
    GAMES.register(_game.name)(_game)


def search_over(agent: Policy) -> Search:
    """`search:` of an agent, for analysing games. A search stands for the agent inside it."""
    inner = agent.agent if isinstance(agent, Search) else agent
    search = cast(Search, WRAPPERS.entry("search").build(inner, options={}))
    search.sheds_particles = False  # Other players often hold what the agent finds unlikely.
    return search


def make_bot(name: str, game: Game, options: Mapping[str, Any]) -> Policy:
    """A registered agent. The values of `options` may be text."""
    entry = AGENTS.entry(name)
    entry.require_game(game.name)
    policy = entry.build(game, options=options)
    if not isinstance(policy, Policy):
        raise InputError(f"{entry} must be a hanalab.Policy, not a {type(policy).__name__}")
    return policy
