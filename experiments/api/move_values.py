"""`hanalab.move_values`"""

from agents import pretrained
from agents.loading import Agent
from agents.registry import search_over
from agents.search.values import MoveValues, value_moves
from experiments.api.replay import load_for
from experiments.viewer.partners import Partner, default_partner
from game_core.batch import Batch
from game_core.errors import InputError
from game_core.game import Game
from game_core.types import Array


def move_values(
    games: Batch,
    agent: Agent | None = None,
    *,
    budget: int | None = None,
    seed: int = 0,
    errors: bool = False,
) -> Array | MoveValues:
    """The result that each mover can expect after each legal move, from what it can know.

    Args:
        games: A batch of Hanabi or Hanamikoji, such as the `games` of an environment. It is left
            as it is.
        agent: Who plays every seat after the move, and whom the other seats are taken to have
            followed. By default the pretrained self-play agent for these rules, or else a bot.
        budget: About how many simulated moves go to each game; by default 6,000 for a network with
            a value head, 40,000 for another, and 200,000 for a bot.
        seed: Fixes the rollouts.
        errors: Return the standard errors too, in a `MoveValues`.

    Returns:
        [games, actions], with NaN for illegal moves alone.
    """
    if not isinstance(games, Batch):
        raise InputError(f"expected a batch, such as env.games, not a {type(games).__name__}")
    games.require_deal()
    _, policy = strongest(games.game) if agent is None else load_for(agent, games.game)
    measured = value_moves(games, search_over(policy), budget, seed)
    return measured if errors else measured.values


def strongest(game: Game) -> Partner:
    """The newest self-play agent for these rules, or else the best bot that takes them."""
    name = pretrained.name_for(game)
    return load_for(name, game) if name else default_partner(game)
