import numpy as np
import pytest

from agents import load
from experiments.analysis.evaluate import evaluate
from game_core import Batch, InputError
from game_core.table import Table

STEADY = {"reading": "newest", "signal": "any", "discards": "oldest_unhinted", "certainty": 1}
STEADY |= {"wary": True, "careful": True, "saves": True, "counts": True, "chatter": 8}
STEADY |= {"slips": 0, "forgetting": 0}


def casual(**changes):
    return load(",".join(["casual", *(f"{k}={v}" for k, v in (STEADY | changes).items())]))


@pytest.mark.parametrize(
    "habit",
    [
        *({"reading": "literal"}, {"discards": "oldest"}, {"careful": False}, {"saves": False}),
        *({"certainty": 0.3}, {"slips": 0.2}, {"forgetting": 0.2}),
    ],
    ids=str,
)
def test_a_bad_habit_costs_points(habit):
    result = evaluate([casual(**habit)], 1000, baseline=casual())
    assert result["difference"] < -2 * result["difference_stderr"]


@pytest.mark.parametrize("habit", [{"reading": "oldest"}, {"signal": "color"}], ids=str)
def test_two_readings_of_hints_clash(habit):
    alone = min(evaluate([bot], 500)["mean"] for bot in (casual(), casual(**habit)))
    assert evaluate([casual(), casual(**habit)], 500)["mean"] < alone


def test_habits_that_are_not_given_are_drawn_for_each_game_and_then_kept():
    bot = load("casual,certainty=0.25")
    games = Batch(bot.game, 200, autoreset=False)
    games.reset()
    table = Table(games, [bot])
    games.step(table.choose())
    drawn = table.memories[0].copy()
    games.step(table.choose())
    assert (len(np.unique(drawn["reading"])), *np.unique(drawn["certainty"])) == (5, 0.25)
    assert (table.memories[0]["reading"] == drawn["reading"]).all()


@pytest.mark.parametrize("option", ["reading=psychic", "slips=2", "chatter=0"])
def test_bad_habits_are_refused(option):
    with pytest.raises(InputError, match=option.partition("=")[0]):
        load(f"casual,{option}")
