"""The standard game against the original engine, and against games recorded with it."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import agents
import hanabi_env
from game_core.table import Table
from tests.hanabi_env.test_option_parity import check_same_position, deal_as_needed, pyspiel

GAMES = 25
TRAINED = Path(__file__).parents[1] / "stored" / "policies"


def play_beside_openspiel(policy):
    """Compare every position of some games; return their details."""
    players = policy.game.players
    games = hanabi_env.batch(GAMES, players=players, autoreset=False)
    config, turn, table = games.game.config, games.reset(), Table(games, [policy])
    reference = pyspiel.load_game("hanabi", {"players": players})
    states = [reference.new_initial_state() for _ in range(GAMES)]
    decks = [iter(deck) for deck in games.states["deck"].tolist()]
    playing = range(GAMES)
    while len(playing):
        for i in playing:
            deal_as_needed(states[i], decks[i], config)
        check_same_position(games, states, playing)
        playing, moves = np.flatnonzero(~turn.done), table.choose()
        games.step(moves)
        for i in playing:
            states[i].apply_action(moves[i])
    return games.details() | {"emptied_deck": games.states["drawn"] == 50}


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_random_games_match_openspiel(players):
    assert play_beside_openspiel(agents.load("random", players=players))["bombed"].all()


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_a_trained_agents_games_match_openspiel(players):
    details = play_beside_openspiel(agents.load(TRAINED / f"hanabi-{players}p.safetensors"))
    assert details["emptied_deck"].mean() > 0.5


def test_recorded_games_replay_to_their_scores(shared_data):
    recorded = np.load(shared_data / "hle_games" / "games.npz")
    games = hanabi_env.batch(len(recorded["decks"]), autoreset=False)
    turn = games.reset(decks=recorded["decks"])
    for actions in recorded["actions"].T:
        assert_array_equal(turn.done, actions == -1)
        games.step(actions)
    assert turn.done.all()
    assert_array_equal(turn.score, recorded["scores"])
