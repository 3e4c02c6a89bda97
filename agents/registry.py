"""The names of games and of bots, as configs, checkpoints and the command line use them."""

from collections.abc import Mapping
from typing import Any

from agents.bots import hanabi
from agents.bots.entry import Bot
from agents.bots.hanamikoji import Greedy
from agents.bots.uniform import Uniform
from agents.search.hanamikoji.cfr import Equilibrium, SolverOptions
from agents.search.hanamikoji.ismcts import Ismcts, IsmctsOptions
from game_core.errors import InputError, unknown
from game_core.game import Game
from game_core.policy import Policy
from hanabi_env.game import Hanabi
from hanamikoji_env.game import Hanamikoji
from toy_env.games import LeverGame, MatrixGame

DEFAULT_GAME = Hanabi.name
GAMES: dict[str, type[Game]] = {
    game.name: game for game in (Hanabi, Hanamikoji, MatrixGame, LeverGame)
}


BOTS: dict[str, Bot] = {
    "random": Bot(Uniform, "any legal move, all equally likely"),
    **hanabi.BOTS,
    "greedy": Bot(Greedy, "the best outlook one move ahead", Hanamikoji.name),
    "ismcts": Bot(Ismcts, "tree search over resampled deals", Hanamikoji.name, IsmctsOptions),
    "equilibrium": Bot(Equilibrium, "solves a small game first", Hanamikoji.name, SolverOptions),
}


def make_game(name: str, rules: Mapping[str, Any]) -> Game:
    """A registered game. The values of `rules` may be text."""
    if name.lower() not in GAMES:
        raise unknown("game", name, GAMES)
    game_type = GAMES[name.lower()]
    return game_type(game_type.config_type.parse(rules, "rules"))


def make_bot(name: str, game: Game, options: Mapping[str, Any]) -> Policy:
    """A registered bot. The values of `options` may be text."""
    bot = BOTS[name]
    if bot.game not in (None, game.name):
        raise InputError(f"{name} plays {bot.game}, not {game.name}")
    return bot.create(game, **dict(bot.options.parse(options, name)))
