"""The lives that an agent loses when it takes over a stranger's two-player game.

python -m tests.agents.learning.takeover GAMES MEMBER MEMBER... prints them for a population.
"""

import itertools
import sys

import numpy as np

import hanabi_env
from agents import load_team
from game_core.table import Table

TURN = 20
SEED = 31_337
PLAIN = "pretrained/hanabi-2p-v2", "pretrained/hanabi-2p"


def lives_lost(stranger, heir, games, seats):
    """For each game that the stranger has played with itself up to `TURN`, those lost after it."""
    batch = hanabi_env.batch(games, players=2, seed=SEED, autoreset=False)
    batch.reset()
    table = Table(batch, load_team([stranger, heir]), np.zeros((games, 2), int))
    for _ in range(TURN):
        batch.step(table.choose())
    in_play, before = ~batch.turn.done, batch.states["lives"].astype(int)
    table.seating[:, :seats] = 1
    while not batch.turn.done.all():
        batch.step(table.choose())
    return (before - batch.states["lives"])[in_play]


if __name__ == "__main__":
    games, members = int(sys.argv[1]), sys.argv[2:]
    pairs = {"members": list(itertools.permutations(members, 2))}
    pairs |= {agent: [(member, agent) for member in members] for agent in PLAIN}
    for seats, (name, own) in itertools.product((1, 2), pairs.items()):
        means = [lives_lost(*pair, games, seats).mean() for pair in own]
        print(f"{seats} seats, {name}: {np.mean(means):.2f}, of", np.round(means, 2))
