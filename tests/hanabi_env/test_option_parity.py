"""Every option that OpenSpiel's Hanabi has: the same game, as seen from every seat."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hanabi_env
from tests.hanabi_env.tables import peeking_moves

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel is the reference engine")

GAMES = 6
SHARED_OPTIONS = (
    *("players", "hand_size", "colors", "ranks", "max_information_tokens", "max_life_tokens"),
    *("random_start_player", "observation_type"),
)
TABLES = [
    *({"players": players, "random_start_player": True} for players in (2, 3, 4, 5)),
    *({"players": 2 + size % 4, "hand_size": size} for size in (1, 2, 3, 4, 5, 6)),
    *({"colors": colors, "hand_size": 3} for colors in (1, 2, 3, 4)),
    *({"ranks": ranks} for ranks in (1, 2, 3, 4)),
    *({"max_information_tokens": tokens} for tokens in (0, 1, 32)),
    *({"max_life_tokens": lives} for lives in (1, 32)),
    {"preset": "small", "players": 3},
    {"preset": "very_small"},
    {"colors": 1},  # The deal empties the deck.
    {"players": 4, "colors": 4, "ranks": 3, "hand_size": 2, "max_information_tokens": 2},
]


def deal_as_needed(state, deck, config):
    while state.is_chance_node():
        suit, rank = divmod(next(deck), 5)
        state.apply_action(suit * config.ranks + rank)


def start_like(ours, reference, config):
    """OpenSpiel draws its own first player, so deal until that is ours."""
    while True:
        state, deck = reference.new_initial_state(), iter(ours["deck"].tolist())
        deal_as_needed(state, deck, config)
        if state.current_player() == ours["seat"]:
            return state, deck


def check_same_position(games, states, playing):
    turn = games.turn
    seen = [games.observe(seat) for seat in range(games.game.players)]
    for i in playing:
        state = states[i]
        assert (turn.done[i], turn.score[i]) == (state.is_terminal(), state.returns()[0])
        assert np.flatnonzero(turn.action_mask[i]).tolist() == state.legal_actions()
        assert turn.done[i] or turn.seat[i] == state.current_player()
        for seat, observations in enumerate(seen):
            assert observations[i].tolist() == state.observation_tensor(seat)


@pytest.mark.parametrize("observation_type", ["card_knowledge", "minimal", "seer"])
@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_every_seat_sees_what_it_does_in_openspiel(rules, observation_type):
    games = hanabi_env.batch(GAMES, autoreset=False, observation_type=observation_type, **rules)
    config, turn, rng = games.game.config, games.reset(), np.random.default_rng(0)
    options = {name: getattr(config, name) for name in SHARED_OPTIONS}
    reference = pyspiel.load_game("hanabi", options | {"seed": 0})
    assert games.game.actions.size == reference.num_distinct_actions()
    states, decks = zip(*(start_like(s, reference, config) for s in games.states), strict=True)
    check_same_position(games, states, range(GAMES))
    care = np.linspace(0, 1, GAMES)[:, None]  # From games that bomb to games that are won.
    while len(playing := np.flatnonzero(~turn.done)):
        moves = peeking_moves(games, rng, care)
        games.step(moves)
        for i in playing:
            before = states[i].returns()
            states[i].apply_action(moves[i])
            deal_as_needed(states[i], decks[i], config)
            assert_array_equal(turn.reward[i], np.subtract(states[i].returns(), before))
        check_same_position(games, states, playing)
