import pytest

from agents import load, load_team
from experiments.analysis.evaluate import evaluate
from game_core.table import Table
from tests.hanamikoji_env.scripts import dealt_for, play, short_names


@pytest.mark.parametrize(("preset", "floor"), [("full", 0.88), ("tiny", 0.6), ("small", 0.6)])
def test_greedy_beats_random(preset, floor):
    team = load_team(["greedy", "random"], "hanamikoji", preset=preset)
    assert evaluate(team, 1000)["win_rate"] > floor


def test_greedy_does_not_take_a_card_of_a_geisha_that_it_has_won():
    # Seat 0 has two of E's three cards when it is offered the third.
    script = [
        *("secret A", "secret A", "trade-off FF", "trade-off FF"),
        *("gift EEG", "take G", "gift CCE", "take C"),
        *("competition BB|DD", "take BB", "competition DG|GG", "take GG"),
    ]
    games = play(dealt_for(script), script[:7])
    chosen = Table(games, [load("greedy", "hanamikoji")]).choose()[0]
    assert short_names(games.game)[chosen] == "take C"
