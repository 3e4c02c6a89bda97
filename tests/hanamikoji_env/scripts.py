"""Matches that follow a script. Cards are letters, as in `gift BBE` and `competition CD|FG`."""

import re

import numpy as np

import hanamikoji_env
from hanamikoji_env.piles import cards_of, pile_of

# Seat 0 wins A, B, C and D, which are worth 9 charm. Seat 1 wins E, F and G, worth 12.
CHARM_AGAINST_GEISHAS = [
    *("secret A", "secret G", "trade-off GG", "trade-off FF"),
    *("gift BBE", "take E", "gift CEE", "take C"),
    *("competition CD|FG", "take FG", "competition DD|FG", "take DD"),
]
ALL_TIED = [
    *("secret G", "secret G", "trade-off AA", "trade-off DE"),
    *("gift BBC", "take B", "gift CDD", "take D"),
    *("competition FG|FG", "take FG", "competition EF|EF", "take EF"),
]


def numbers(letters):
    return ["ABCDEFG".index(letter) for letter in re.findall("[A-G]", letters)]


def letters(pile):
    return "".join("ABCDEFG"[card] for card in cards_of(pile))


def short_names(game):
    """Every action's name, without charm or spaces between its cards."""
    words = (game.action_name(action).split() for action in range(game.actions.size))
    return [f"{verb} {''.join(card[0] for card in cards)}" for verb, *cards in words]


def dealt_for(script, markers=("", ""), **rules):
    """One match in which each seat gets the cards that it uses in `script`, in that order."""
    turns = [move for move in script if not move.startswith("take")]
    first, second = (numbers("".join(turns[seat::2])) for seat in (0, 1))
    games = hanamikoji_env.batch(1, autoreset=False, **rules)
    aside = cards_of(pile_of(games.game.cards) - pile_of(first + second))
    draws = np.transpose([first[6:], second[6:]]).ravel()
    games.reset(decks=[[*aside, *first[:6], *second[:6], *draws]])
    games.states["markers"] = [pile_of(numbers(held)) for held in markers]
    return games


def play(games, moves):
    names = short_names(games.game)
    for move in moves:
        games.step([names.index(move)])
    return games


def legal(games):
    return [short_names(games.game)[a] for a in np.flatnonzero(games.turn.action_mask[0])]
