import numpy as np
import pytest

import agents
from experiments.analysis import evaluate as module
from experiments.analysis.evaluate import evaluate, play, summarize
from game_core import InputError
from game_core.streams import Purpose


def test_figures_are_those_of_the_games():
    [shard] = play([agents.load("van-den-bergh")], 60)
    scores, details = shard.games.turn.score, shard.games.details()
    assert summarize([shard]) == pytest.approx(
        {
            "mean": scores.mean(),
            "stderr": scores.std(ddof=1) / np.sqrt(60),
            "games": 60,
            "strict_mean": scores.mean(),
            "lenient_mean": details["fireworks"].mean(),
            "perfect": np.mean(scores == 25),
            "bombed": np.mean(details["strikes"] == 3),
        }
    )


@pytest.mark.parametrize(
    ("game", "names"), [("hanabi", ["outer", "piers"]), ("hanamikoji", ["greedy", "random"])]
)
def test_results_depend_on_the_seed_and_not_on_the_shards(monkeypatch, game, names):
    team = agents.load_team(names, game)
    whole = evaluate(team, 20, seed=1)
    assert evaluate(team, 200, seed=2) != evaluate(team, 200, seed=1)
    monkeypatch.setattr(module, "_SHARD", 7)
    assert evaluate(team, 20, seed=1) == pytest.approx(whole)


def test_evaluation_has_decks_of_its_own():
    team = [agents.load("random")]
    [ours], [training] = play(team, 3), play(team, 3, purpose=Purpose.TRAINING)
    assert (ours.games.states["deck"] != training.games.states["deck"]).any(axis=1).all()


def test_opponents_alternate_seats_and_results_follow_the_first():
    [shard] = play(agents.load_team(["greedy", "random"], "hanamikoji"), 40)
    first_seats_result = shard.games.turn.score
    np.testing.assert_array_equal(shard.results[:, 0], first_seats_result * np.tile([1, -1], 20))
    np.testing.assert_array_equal(shard.results[:, 1], -shard.results[:, 0])
    figures = summarize([shard])
    assert figures["win_rate"] == pytest.approx((figures["mean"] + 1) / 2)
    assert figures["win_rate"] > 0.5


def test_one_game_has_no_error_and_none_is_refused():
    team = [agents.load("piers")]
    assert evaluate(team, 1)["stderr"] is None
    with pytest.raises(InputError, match="number of games"):
        evaluate(team, 0)


def test_a_baseline_takes_the_first_agent_s_place_on_the_same_decks(hanalab):
    piers, iggi, outer = agents.load_team(["piers", "iggi", "outer"])
    ours, theirs = (next(play([first, outer], 50)).results[:, 0] for first in (piers, iggi))
    heard = []
    figures = evaluate([piers, outer], 50, baseline=iggi, progress=lambda *done: heard.append(done))
    assert figures == pytest.approx(
        evaluate([piers, outer], 50)
        | {
            "baseline_mean": theirs.mean(),
            "baseline_stderr": theirs.std(ddof=1) / np.sqrt(50),
            "difference": (ours - theirs).mean(),
            "difference_stderr": (ours - theirs).std(ddof=1) / np.sqrt(50),
        }
    )
    assert heard == [(16, 50), (32, 50), (48, 50), (50, 50)]
    _, printed, _ = hanalab("eval", "piers", "--baseline", "piers", "--games", 20)
    assert "difference on the same decks +0.000 ± 0.000" in printed
