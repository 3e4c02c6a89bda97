"""Ways to set up and play games in tests."""

import numpy as np

import hanabi_env
from hanabi_env import actions
from hanabi_env.state import COLOR_HINT, DISCARD, PLAY, RANK_HINT


def card(config, name):
    return config.suit_letters.index(name[0]) * 5 + int(name[1]) - 1


def stacked(config, top):
    """A deck that starts with cards such as "R1 Y2", and has the others sorted below them."""
    cards, rest = [card(config, name) for name in top.split()], config.deck
    for taken in cards:
        rest.remove(taken)
    return cards + rest


def action_id(config, move):
    """The id of "play 0", "discard 1", "hint R", "hint 3" or "hint R +2"."""
    verb, value, *target = move.split()
    offset = int(target[0]) if target else 1
    if verb != "hint":
        row = {"play": PLAY, "discard": DISCARD}[verb], 0, int(value)
    elif value.isdigit():
        row = RANK_HINT, offset, int(value) - 1
    else:
        row = COLOR_HINT, offset, config.suit_letters.index(value)
    return actions.table(config).index(row)


class Scripted:
    """One game on a stacked deck, moved in words."""

    def __init__(self, top="", **rules):
        self.games = hanabi_env.batch(1, autoreset=False, **rules)
        self.config = self.games.game.config
        self.turn = self.games.reset(decks=[stacked(self.config, top)])

    def make(self, moves):
        """Make moves that are separated by commas, and return their rewards."""
        ids = [action_id(self.config, move) for move in moves.split(",")]
        return [self.games.step([action]).reward[0, 0] for action in ids]

    def allows(self, move):
        return self.turn.action_mask[0, action_id(self.config, move)]

    def sees(self, block, seat=None):
        return self.games.layout.view(self.games.observe(seat), block)[0]

    def __getitem__(self, field):
        return self.games.states[field][0]


def peeking_moves(games, rng, care=0.95):
    """Legal moves that mostly avoid misplays and lost cards, so that games reach every ending."""
    config, states, rows = games.game.config, games.states, np.arange(games.size)
    hands = states["hands"]["card"][rows, states["seat"], : config.hand_size]
    needed = states["fireworks"][rows[:, None], hands // 5]
    liking = np.ones(games.turn.action_mask.shape)
    liking[:, games.game.actions["discard"]] = np.where(hands % 5 < needed, 1.5, 0.2)
    liking[:, games.game.actions["play"]] = np.where(hands % 5 == needed, 3, -1)
    careful = rng.random((games.size, 1)) < care
    return np.where(games.turn.action_mask, careful * liking + rng.random(liking.shape), -9).argmax(
        1
    )
