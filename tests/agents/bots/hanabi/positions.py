"""Positions on a stacked deck, and what an agent would do in them."""

import numpy as np

from agents import load
from game_core.table import Table
from hanabi_env import actions
from hanabi_env.state import COLOR_HINT, DISCARD, PLAY
from tests.hanabi_env.tables import Scripted


def next_odds(table):
    """The move probabilities of the table's one policy for the movers. Nothing changes."""
    games, policy = table.games, table.policies[0]
    movers = np.arange(games.size), games.turn.seat
    observation = games.observe(encoding=policy.encoding)
    memory, streams = table.memories[0][movers], table.streams[movers]
    return policy.act(observation, games.turn.action_mask, memory, streams)


def choices(agent, top, moves="", **rules):
    """An agent's next moves in words, with their probabilities, once it has watched `moves`.

    `agent` is a name, or makes a policy from the game.
    """
    script = Scripted(top, **rules)
    policy = load(agent, **rules) if isinstance(agent, str) else agent(script.games.game)
    table = Table(script.games, [policy])
    for move in filter(None, moves.split(",")):
        table.choose()
        script.make(move)
    odds = next_odds(table)[0]
    return {_in_words(script.config, action): odds[action] for action in np.flatnonzero(odds)}


def choice(agent, top, moves="", **rules):
    (move,) = choices(agent, top, moves, **rules)
    return move


def _in_words(config, action):
    kind, offset, value = actions.table(config)[action]
    if kind in (PLAY, DISCARD):
        return f"{'play' if kind == PLAY else 'discard'} {value}"
    named = config.suit_letters[value] if kind == COLOR_HINT else value + 1
    return f"hint {named}" + (f" +{offset}" if offset > 1 else "")
