import numpy as np
import pytest

from agents import load
from experiments.analysis.evaluate import evaluate
from game_core import Batch
from game_core.table import Table
from tests.agents.bots.hanabi.positions import choice

PLAIN = {"signal": "any", "reading": "all", "fresh": False, "doubts": "never", "expires": "never"}
PLAIN |= {"order": "oldest", "deduces": False, "gambles": False, "careful": True, "picks": "first"}
PLAIN |= {"eager": False, "saves": False, "chatter": 99, "passes": "oldest_rank"}
PLAIN |= {"discards": "oldest", "keeps": False, "slips": 0}

# Neither hand has a card that fits, so a believer who was told of no play discards.
DEAL = "R4 Y4 G4 B3 W3  R3 Y2 G2 Y5 B2"


def believer(**changes):
    return ",".join(["believer", *(f"{k}={v}" for k, v in (PLAIN | changes).items())])


@pytest.mark.parametrize(
    ("habits", "hint", "answer"),
    [
        ({}, "2", "play 1"),
        ({"order": "newest"}, "2", "play 4"),
        ({"reading": "newest"}, "Y", "play 3"),
        ({"reading": "oldest", "order": "newest"}, "2", "play 1"),
        ({"reading": "single"}, "2", "discard 0"),
        ({"reading": "single"}, "G", "play 2"),
        ({"signal": "color"}, "2", "discard 0"),
        ({"signal": "rank"}, "Y", "discard 0"),
        ({"doubts": "impossible"}, "2", "discard 0"),
        ({"doubts": "identified"}, "2", "play 1"),
        ({}, "3", "discard 0"),
        ({"keeps": True}, "3", "discard 1"),
        ({"discards": "newest"}, "3", "discard 4"),
        ({"discards": "middle"}, "3", "discard 2"),
        ({"passes": "oldest_color"}, "3", "play 0"),
        ({"passes": "newest_rank"}, "2", "discard 0"),
    ],
    ids=str,
)
def test_it_answers_a_hint_by_its_habits_though_no_card_fits(habits, hint, answer):
    assert choice(believer(**habits), DEAL, f"hint {hint}") == answer


@pytest.mark.parametrize(
    ("passes", "hint"),
    [("oldest_rank", "3"), ("oldest_color", "R"), ("newest_rank", "2"), ("newest_color", "B")],
)
def test_with_all_tokens_and_nothing_to_say_it_passes(passes, hint):
    assert choice(believer(passes=passes), DEAL) == f"hint {hint}"


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize(
    "habits",
    [{}, {"signal": "color"}, {"reading": "newest", "fresh": True}, {"expires": "on_play"}],
    ids=str,
)
def test_careful_believers_of_one_kind_do_not_lose(habits, players):
    result = evaluate([load(believer(**habits), players=players)], 200)
    assert (result["bombed"], result["mean"] > 10) == (0, True)


def test_warnings_gain_points():
    result = evaluate([load(believer(saves=True))], 300, baseline=load(believer()))
    assert result["difference"] > 3 * result["difference_stderr"]


@pytest.mark.parametrize(("name", "notes"), [("believer", "told"), ("casual", "signalled")])
def test_habits_outlast_a_game_and_notes_do_not(name, notes):
    bot = load(name)
    games = Batch(bot.game, 50, autoreset=False)
    games.reset()
    table = Table(games, [bot])
    for _ in range(4):
        games.step(table.choose())
    memory = table.memories[0][:, 0]
    kept, habits = bot.carry_over(memory.copy()), [*bot.population, "is_drawn"]
    assert np.array_equal(kept[habits], memory[habits])
    assert (memory[notes].any(), kept[notes].any()) == (True, False)
