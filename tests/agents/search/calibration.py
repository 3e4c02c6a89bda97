"""How well search's beliefs about hidden cards match the truth, in self-play.

python -m tests.agents.search.calibration hanabi piers 200 players=5
"""

import itertools
import sys
from dataclasses import dataclass

import numpy as np

from agents import load
from agents.search.hanamikoji.belief import counts
from agents.search.positions import along_game
from game_core import Batch
from game_core.pairs import parse_pairs
from game_core.streams import spawn
from game_core.table import Table
from hanabi_env.state import MAX_CARDS

EDGES = [0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1.01]
MOST_COPIES = 5


def hidden(game, states):
    """What the mover cannot see, as [states, places, outcomes] of one-hot rows.

    In Hanabi a place is a slot of the hand. In Hanamikoji it is a geisha in one of the opponent's
    hidden piles, and the outcome is the number of her cards there.
    """
    seat = states["seat"][0]
    if game.name == "hanabi":
        return np.eye(MAX_CARDS)[states["hands"]["card"][:, seat, : states["held"][0, seat]]]
    piles = np.c_[states["hands"][:, 1 - seat], states["played"][:, 1 - seat, :2]]
    piles = counts(piles[:, piles[0] != 0])
    return np.eye(MOST_COPIES + 1)[piles.reshape(len(states), -1)]


def self_play(agent, number):
    """The state and the action at each move of a game."""
    games = Batch(agent.game, 1, seed=0, first=number, autoreset=False)
    table = Table(games, [agent])
    games.reset()
    while not games.turn.done[0]:
        actions = table.choose()
        yield games.states.copy(), int(actions[0])
        games.step(actions)


def beliefs(search, number, turns=None, every=1):
    """At each turn of a game: the state, the mover's chances of each outcome, and the truth."""
    moves = list(itertools.islice(self_play(search.agent, number), turns))
    played = [states for states, _ in moves]
    positions = list(zip(played, along_game(search, played, number), strict=True))
    for states, decision in positions[number % every :: every]:
        rng, truth = np.random.default_rng(decision.seed), hidden(search.game, states)[0]
        belief = search.posterior(decision.view, decision.memory, search.particle_limit, rng)
        chances = np.zeros_like(truth)
        if len(belief.weights):
            outcomes = hidden(search.game, belief.particles.states)
            chances = np.average(outcomes, axis=0, weights=belief.weights)
        yield states, chances, truth


def error_at_the_deal(search, games):
    """The largest gap from counting at turn 0, and the root mean square, in standard errors.

    Those are of as many independent deals as the belief has particles.
    """
    gaps, size = [], 20_000
    for number in range(games):
        [(states, chances, _)] = beliefs(search, number, 1)
        deals = states.repeat(size)
        search.game.resample(deals, deals["seat"].astype(np.int64), spawn(size, number))
        counted = hidden(search.game, deals).mean(axis=0)
        common = (counted > 0.01) & (counted < 0.99)
        errors = np.sqrt(counted * (1 - counted) / search.particle_limit)
        gaps.extend((chances - counted)[common] / errors[common])
    return np.abs(gaps).max(), np.sqrt(np.square(gaps).mean())


@dataclass
class Calibration:
    """By bins of `EDGES`: how many chances were `given`, their mean, and the share that held."""

    given: np.ndarray
    stated: np.ndarray
    right: np.ndarray
    turns: int
    ruled_out: float  # The share of turns on which something true had no chance.
    shown_as_zero: float  # Or one that rounds to 0.0%.
    log_loss: float


def calibration(search, games, every=1):
    turns = [turn[1:] for number in range(games) for turn in beliefs(search, number, every=every)]
    turns = [(chances, truth) for chances, truth in turns if len(truth)]
    chances, truth = (np.concatenate(part).ravel() for part in zip(*turns, strict=True))
    bins = np.digitize(chances, EDGES) - 1
    given = np.bincount(bins)
    stated, right = (np.bincount(bins, x) / np.maximum(given, 1) for x in (chances, truth))
    least = np.array([p[true == 1].min() for p, true in turns])
    loss = -np.log(np.maximum(chances[truth == 1], 1e-4)).mean()
    return Calibration(
        given, stated, right, len(turns), (least == 0).mean(), (least < 5e-4).mean(), loss
    )


if __name__ == "__main__":
    game, agent, games, *rules = sys.argv[1:]
    search = load(f"search:{agent}", game, **parse_pairs(rules))
    np.set_printoptions(precision=3, suppress=True, linewidth=100)
    print(search.particle_limit, "particles;", error_at_the_deal(search, int(games)))
    for name, value in vars(calibration(search, int(games))).items():
        print(f"{name:14}{value}")
