"""What every outside agent in Python gets: a time limit, a seed, an end, and failures skipped."""

import random
import threading

import numpy as np
import pytest

import agents
import hanalab
from agents.loading import AgentSpec
from agents.outside import base
from experiments.analysis.evaluate import play
from game_core import Batch, InputError
from game_core.table import Table
from hanabi_env import records

SMALL = {"preset": "very_small"}


class Agent:
    """Like DeepMind's base class, whose methods all raise."""

    def __init__(self, config, *args, **kwargs):
        raise NotImplementedError

    def reset(self, config):
        raise NotImplementedError


class First(Agent):
    def __init__(self, config, *args, **kwargs):
        self.config = config

    def act(self, observation):
        return next(iter(observation["legal_moves"]), None)


def test_any_class_with_hles_methods_plays_unless_its_own_reset_raises():
    class Picky(First):
        def reset(self, config):
            raise NotImplementedError("five players")

    assert hanalab.evaluate([First, "piers"], games=2, workers=1)["games"] == 2
    with pytest.raises(NotImplementedError, match="five players"):
        hanalab.evaluate([Picky, "piers"], games=2, workers=1)


@pytest.mark.parametrize("key", ["ilegal", "timeuot", "time_out", "Timeout", "wtach", "onerror"])
def test_a_misspelt_option_of_ours_is_refused(key):
    with pytest.raises(InputError, match=f"{key}'; did you mean"):
        agents.load(AgentSpec(First, {key: "1"}))


def test_other_options_reach_the_code():
    agents.load(AgentSpec(First, {"batch": "1", "tries": "2"}))
    policy = agents.load(AgentSpec(lambda prompt, timeout=0.0: 0, {"timeout": "5"}))
    assert (policy.handling.timeout, policy.options) == (None, {"timeout": "5"})
    with pytest.raises(InputError, match="did you mean 'illegal'"):
        agents.load(AgentSpec(lambda prompt, **options: 0, {"ilegal": "default"}))


def test_a_late_reply_is_an_error():
    over = threading.Event()
    agent = AgentSpec(lambda prompt: over.wait(), {"timeout": "0.01", "illegal": "default"})
    with pytest.raises(InputError, match=r"<lambda> took longer than its timeout=0.01 seconds"):
        hanalab.evaluate(agent, games=1, workers=1)
    over.set()


def test_the_seed_fixes_an_agents_random_numbers_and_leaves_the_callers():
    seeds = []

    class Dice(First):
        def reset(self, config):
            seeds.append(config["seed"])

        def act(self, observation):
            moves = observation["legal_moves"] or [None]
            return moves[(random.randrange(99) + np.random.randint(99)) % len(moves)]  # noqa: NPY002

    def histories(seed, size):
        shards = play([agents.load(Dice)], 4, seed, size=size)
        return np.concatenate([shard.games.states["history"] for shard in shards])

    state = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    assert (histories(1, size=4) == histories(1, size=1)).all()
    assert len(set(seeds)) == 4 * 2
    histories(2, size=4)
    assert len(set(seeds)) == 2 * 4 * 2
    assert (random.getstate(), np.random.get_state()[1].tolist()) == state  # noqa: NPY002


def test_a_function_gets_a_new_seed_for_each_call_unless_the_user_sets_it():
    seeds = []

    def ask(prompt, seed: int):
        seeds.append(seed)
        return "play slot 0"

    for agent in ask, ask, AgentSpec(ask, {"seed": "7"}):
        hanalab.evaluate(agent, games=3, workers=1)
    first, second, fixed = np.reshape(seeds, (3, -1)).tolist()
    assert (first, len(set(first)), set(fixed)) == (second, len(first), {7})


@pytest.mark.parametrize("wrappers", [(), (("forgetful", {}),)])
def test_each_seat_hears_of_each_end_once_even_under_autoreset(wrappers):
    heard, ended = [], []

    class Listener(First):
        def game_over(self, observation, score):
            heard.append((score, observation["fireworks"]["R"]))

    policy = agents.load(AgentSpec(Listener, wrappers=wrappers), **SMALL, scoring="lenient")
    games = Batch(policy.game, 4)
    games.reset()
    table = Table(games, [policy])
    for _ in range(20):
        turn = games.step(table.choose())
        ended += [(score, score) for score in turn.score[turn.done].tolist() for _ in range(2)]
    table.finish()
    assert heard == ended
    assert max(ended) > (0, 0)


def test_a_function_hears_its_own_result_with_its_conversation():
    def ask(prompt, conversation):
        return prompt.split("# Legal moves\n")[1].splitlines()[0]

    heard = []
    ask.game_over = lambda conversation, score: heard.append((len(conversation), score))
    result = hanalab.evaluate([ask, "greedy"], games=6, game="hanamikoji", workers=1)
    lengths, scores = zip(*heard, strict=True)
    assert (len(scores), np.mean(scores), min(lengths)) == (6, result["mean"], 12)


def test_no_conversation_of_a_game_in_play_is_dropped(monkeypatch):
    monkeypatch.setattr(base, "_SPARE_SESSIONS", 1)
    right = []

    def talker(prompt, conversation):
        right.append(len(conversation) == 2 * prompt.split("# Position")[0].count(". you "))
        return "play slot 0"

    policy = agents.load(talker, players=5, max_life_tokens=9)
    tables = [Table(Batch(policy.game, 3, first=3 * i), [policy]) for i in range(4)]
    for table in tables:
        table.games.reset()
    for table in tables * 15:
        table.games.step(table.choose())
    assert (all(right), len(right)) == (True, 180)
    tables.clear()  # Abandoned games make room.
    for _ in range(100):
        games = Batch(policy.game, 3, seed=_)
        games.reset()
        Table(games, [policy]).choose()
    assert len(policy._sessions) < 100


@pytest.mark.parametrize("record", [False, True])
def test_a_failed_game_is_counted_and_not_scored(tmp_path, record, caplog):
    rules, path = {"scoring": "lenient"}, tmp_path / "games.jsonl" if record else None
    [whole] = play(agents.load_team([First, "piers"], **rules), 5)
    hand = [card % 5 for card in whole.games.states["deck"][3, 5:10]]

    class Fails(First):
        def act(self, observation):
            ranks = [card["rank"] for card in observation["observed_hands"][1]]
            assert observation["deck_size"] < 40 or ranks != hand, "not my convention"
            return super().act(observation)

    with pytest.raises(AssertionError) as raised:
        hanalab.evaluate([Fails, "piers"], games=5, rules=rules, workers=1)
    assert raised.value.__notes__ == ["Fails was playing seat 0 of hanabi game 3, at move 1"]
    team = [AgentSpec(Fails, {"on_error": "skip"}), "piers"]
    other = {"record": path} if record else {"baseline": First}
    result = hanalab.evaluate(team, games=5, rules=rules, workers=1, **other)
    mean = np.delete(whole.results[:, 0], 3).mean()
    assert (result["games"], result["failed_games"], result["mean"]) == (4, 1, mean)
    assert "game 3, at move 1, and failed: AssertionError: not my convention" in caplog.text
    assert len(records.read(path).records) == 4 if record else result["baseline_mean"] == mean


def test_without_one_scored_game_there_is_no_result():
    with pytest.raises(InputError, match="every game has failed"):
        hanalab.evaluate(AgentSpec(lambda prompt: "pass", {"on_error": "skip"}), games=2, workers=1)


@pytest.mark.parametrize("record", [False, True])
def test_calls_run_side_by_side_and_change_no_result(tmp_path, record):
    together = threading.Barrier(20)

    def ask(prompt, meet: bool = False):
        if meet and "No move has been made" in prompt:
            together.wait(timeout=60)
        return "play slot 0"

    options = {"games": 20, "rules": {"scoring": "lenient"}}
    agent, path = AgentSpec(ask, {"concurrency": "20", "meet": "true"}), tmp_path / "games.jsonl"
    result = hanalab.evaluate(agent, **options, record=path if record else None)
    assert result["mean"] == hanalab.evaluate(ask, **options, workers=1)["mean"] > 0
