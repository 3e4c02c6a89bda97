import numpy as np
import pytest

import agents
from experiments.analysis import evaluate as module
from experiments.analysis.evaluate import evaluate, play, summarize
from experiments.workers import Workers
from game_core import InputError, Policy
from game_core.streams import Purpose, uniforms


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


class Stubborn(Policy):
    """In the lever game, it pulls lever 0 for three episodes in four, and else lever 1."""

    memory_dtype = np.int64

    def act(self, observation, action_mask, memory, streams):
        memory[:] = np.where(memory, memory, 1 + (uniforms(streams, 1)[:, 0] < 0.25))
        return np.eye(action_mask.shape[1])[memory - 1]

    def carry_over(self, memory):
        return memory


class Switching(Stubborn):
    """It pulls lever 1 with a blank memory, and lever 0 ever after."""

    def act(self, observation, action_mask, memory, streams):
        levers, memory[:] = 1 - memory, 1
        return np.eye(action_mask.shape[1])[levers]


def test_repeats_give_the_known_score_of_each_game_and_errors_by_episode():
    figures = evaluate(agents.load_team([Switching, Stubborn], "levers"), 10_000, repeats=3)
    error = 10 * np.sqrt(0.25 * 0.75 / 10_000)
    assert figures["by_repeat"] == pytest.approx([2.5, 7.5, 7.5], abs=3 * error)
    assert figures["by_repeat_stderr"] == pytest.approx([error] * 3, rel=0.03)
    # Only the first agent forgets. Had its partner drawn anew, the control would vary.
    assert figures["control_by_repeat"] == [figures["by_repeat"][0]] * 3
    assert figures["gain_by_repeat"] == pytest.approx([0, 5, 5], abs=6 * error)
    assert figures["gain_by_repeat_stderr"] == pytest.approx([0, 2 * error, 2 * error], rel=0.03)
    # An episode earns 10 or 20 in all. Its games, taken as independent, would give twice this.
    assert figures["stderr"] == pytest.approx(error / 3, rel=0.03)
    assert figures["mean"] == pytest.approx(np.mean(figures["by_repeat"]))


def test_repeats_begin_with_the_usual_game_whatever_the_shards_and_workers(monkeypatch):
    team = agents.load_team(["casual", "forgetful:casual"])
    whole = evaluate(team, 20, repeats=2)
    assert whole["by_repeat"][0] == evaluate(team, 20)["mean"] != whole["by_repeat"][1]
    assert evaluate(team, 20, repeats=2, workers=Workers(2)) == whole
    monkeypatch.setattr(module, "_SHARD", 7)
    for key, value in evaluate(team, 20, repeats=2).items():
        assert value == pytest.approx(whole[key])


def test_each_repeat_has_new_decks_and_the_control_has_the_same():
    figures = evaluate(agents.load_team(["forgetful:piers,rate=0"]), 30, repeats=3)
    assert len(set(figures["by_repeat"])) == 3
    assert figures["control_by_repeat"] == figures["by_repeat"]


def test_the_command_prints_each_repeat_and_refuses_what_it_cannot_do(hanalab, tmp_path):
    status, printed, _ = hanalab("eval", "piers", "--repeats", 2, "--games", 1)
    assert (status, "memory blanked" in printed) == (0, True)
    for flags, message in [([0], "repeats must be"), ([2, "--record", tmp_path / "a.jsonl"], "go")]:
        status, _, err = hanalab("eval", "piers", "--repeats", *flags)
        assert (status, message in err) == (2, True)
