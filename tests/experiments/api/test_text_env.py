import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import hanalab
from agents.loading import AgentSpec
from game_core import InputError

EXAMPLE = Path(__file__).parents[3] / "examples" / "grpo_groups.py"
LENIENT = {"scoring": "lenient"}


def last_moves(turn):
    return [f"Move: {mask.size - 1 - mask[::-1].argmax()}" for mask in turn.action_mask]


@pytest.mark.parametrize(
    "options",
    [
        {"partners": "piers", "players": 3, "rules": LENIENT},
        {"partners": ["iggi", "piers"], "seat": 2, "rules": LENIENT},
        {"rules": LENIENT},
        {"game": "hanamikoji", "partners": "greedy"},
    ],
    ids=str,
)
def test_rewards_add_up_to_the_score_and_prompts_are_the_movers(options):
    games = hanalab.text_env(6, **options)
    turn, total = games.reset(), 0
    first = turn.prompts
    while not turn.done.all():
        for prompt, mask, done in zip(turn.prompts, turn.action_mask, turn.done, strict=True):
            listed = prompt.partition("# Legal moves\n")[2].partition("\n\n")[0].splitlines()
            assert [int(line.split(":")[0]) for line in listed] == np.flatnonzero(mask).tolist()
            assert done == (not prompt)
        assert (turn.seat == games.games.turn.seat)[~turn.done].all()
        turn = games.step(last_moves(turn))
        total += turn.reward
        assert not turn.illegal.any()
    sign = 1 if games.game.cooperative else 1 - 2 * turn.seat
    assert total.tolist() == turn.score.tolist() == (sign * games.games.turn.score).tolist()
    assert total.any()
    assert games.reset().prompts != first == games.reset(seed=0).prompts
    assert hanalab.text_env(2, **options).reset().prompts == first[:2]


def under_way(**options):
    """Two games with a point or more, and a legal reply for the first and none for the second."""
    games = hanalab.text_env(2, partners="piers", rules={"max_life_tokens": 30}, **options)
    turn = games.reset()
    for _ in range(10):
        turn = games.step(["play slot 0"] * 2)
    assert turn.score.min() > 0
    return games, turn, [last_moves(turn)[0], "I pass."]


def test_an_illegal_reply_forfeits_its_own_game_alone():
    games, before, replies = under_way(illegal_reward=-0.5)
    assert (games.read(replies) >= 0).tolist() == [True, False]
    turn = games.step(replies)
    assert turn.done.tolist() == turn.illegal.tolist() == [False, True]
    assert (turn.reward[1], turn.score[1]) == (-before.score[1] - 0.5, 0)
    assert not turn.action_mask[1].any()
    later = games.step([last_moves(turn)[0], None])
    assert (later.reward[1], later.illegal[1], later.done[1]) == (0, False, True)


def test_between_opponents_a_forfeit_is_a_loss():
    games = hanalab.text_env(2, "hanamikoji", partners="greedy")
    games.reset()
    turn = games.step(["", "9999"])
    assert turn.reward.tolist() == turn.score.tolist() == [-1, -1]


def test_a_retry_says_what_was_wrong_until_the_retries_are_spent():
    games, before, replies = under_way(illegal="retry", retries=1)
    turn = games.step(replies)
    assert "Your last reply was refused: the reply's last line, 'I pass.'" in turn.prompts[1]
    assert turn.prompts[1].startswith(before.prompts[1].rpartition("\n\n")[0])
    assert games.step([last_moves(turn)[0], "no"]).done.tolist() == [False, True]


def test_a_default_move_goes_on_and_a_stop_changes_nothing():
    games, _, replies = under_way(illegal="default")
    turns = games.games.states["turn"].copy()
    assert games.step(replies).illegal.tolist() == [False, True]
    assert (games.games.states["turn"] == turns + 2).all()
    games, _, replies = under_way(illegal="stop")
    states = games.games.states.copy()
    with pytest.raises(InputError, match="game 1 names no legal move"):
        games.step(replies)
    assert (games.games.states == states).all()


def test_a_partner_that_fails_ends_its_game_or_asks_for_a_reset():
    def partner(prompt):
        return "play slot 0" if "No move has been made" in prompt else 1 / 0

    games = hanalab.text_env(2, partners=AgentSpec(partner, {"on_error": "skip"}))
    turn = games.step([last_moves(games.reset())[0], "stop"])
    assert (turn.done.tolist(), turn.failed.tolist()) == ([True, True], [True, False])
    assert not games.reset().failed.any()
    games = hanalab.text_env(1, partners=partner)
    with pytest.raises(ZeroDivisionError):
        games.step(last_moves(games.reset()))
    with pytest.raises(InputError, match="a partner has failed to move"):
        games.step(["play slot 0"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hanalab.text_env(0), "number of games"),
        (lambda: hanalab.text_env(illegal="skip"), "illegal: should be"),
        (lambda: hanalab.text_env(illegal_reward=np.nan), "illegal_reward"),
        (lambda: hanalab.text_env(seat=0), "needs partners"),
        (lambda: hanalab.text_env(partners="piers", seat=2), "`seat=` must be"),
        (lambda: hanalab.text_env(partners=["piers"] * 2, players=4), r"each other seat \(3\)"),
        (lambda: hanalab.text_env().step(["5"]), r"call reset\(\) first"),
        (lambda: under_way()[0].step("55"), "a list of 2 replies, one a game, not a str"),
        (lambda: under_way()[0].step(["5"]), "a list of 2 replies, one a game, not 1"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_example_scores_each_reply_by_its_moves_value(tmp_path, monkeypatch):
    replies = iter(["play slot 0", None, "<answer>play slot 1</answer>"] * 99)
    games = hanalab.text_env(1, partners="piers", rules={"preset": "small"})
    group = next(runpy.run_path(EXAMPLE)["groups"](lambda _: next(replies), games, 3, 1))
    [values] = games.move_values()
    worst = np.nanmin(values) - 1
    assert group["rewards"] == pytest.approx([values[2], worst, values[3]] - np.nanmax(values))
    assert sum(group["advantages"]) == pytest.approx(0)

    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "groups.jsonl"), "--games", "1"])
    runpy.run_path(EXAMPLE, run_name="__main__")
    first = json.loads((tmp_path / "groups.jsonl").read_text().splitlines()[0])
    assert (len(first["completions"]), max(first["rewards"]) <= 0) == (4, True)
