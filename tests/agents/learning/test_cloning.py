import dataclasses
import json

import numpy as np
import pytest

import agents
from agents.learning.algorithms.cloning import split_by_deck
from experiments.analysis.evaluate import play
from experiments.analysis.prediction import predict
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from game_core import InputError
from game_core.records.record import to_arrays
from hanabi_env.records import read, write
from hanabi_env.records.writing import from_batch

SMALL = "network.width=32", "clone.minibatch=128", "evaluation.games=10", "threads=1"


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """A bot that can be learnt, and a partner that cannot."""
    [shard] = play(agents.load_team(["iggi", "random"]), 300)
    path = tmp_path_factory.mktemp("records") / "games.jsonl"
    write(path, from_batch(shard.games, ["Iggi", "Dice"]))
    return path


def algorithm(games, *overrides):
    return make_algorithm(
        Config.load("hanabi/clone", [f"clone.records={games}", *SMALL, *overrides])
    )


def trained(algorithm, updates):
    return [algorithm.update(0) for _ in range(updates)]


def test_it_imitates_the_named_player_on_decks_it_has_not_seen(games):
    accuracy = {}
    for player in "Iggi", "Dice":
        clone = algorithm(games, f"clone.players={player}")
        trained(clone, 12)
        accuracy[player] = clone.assessment()["held_out_accuracy"]
    assert accuracy["Iggi"] > 0.6
    assert accuracy["Dice"] < 0.2  # Its moves could be known only by having been trained on.


def test_the_policy_is_the_best_on_the_selection_games_not_the_last(games):
    clone = algorithm(games, "clone.players=Dice")
    history = [(clone.update(0)["selection/loss"], clone.policy()) for _ in range(8)]
    loss, best = min(history, key=lambda pair: pair[0])
    assert loss < history[-1][0]
    np.testing.assert_equal(clone.policy().weights, best.weights)


def test_a_run_resumes_exactly_and_only_on_the_same_games(games, tmp_path):
    first, second = algorithm(games), algorithm(games)
    trained(first, 2)
    second.restore(first.state())
    second.steps = first.steps
    assert trained(first, 2) == trained(second, 2)
    np.testing.assert_equal(first.state(), second.state())

    write(tmp_path / "fewer.jsonl", read(games).records[:20])
    with pytest.raises(InputError, match="have changed"):
        algorithm(tmp_path / "fewer.jsonl").restore(first.state())


def test_a_repeated_deal_stays_on_one_side_of_the_split(games):
    records = read(games).records[:10]
    records += [dataclasses.replace(record, players=("a", "b")) for record in records]
    parts = split_by_deck(records, np.arange(20), np.ones(20, bool), 0.2, seed=0)
    assert [(len(part), len(set(part % 10))) for part in parts] == [(12, 6), (4, 2), (4, 2)]
    assert sorted(np.concatenate(parts)) == list(range(20))


def test_the_shipped_config_trains_a_partner(hanalab, games, tmp_path, caplog):
    (tmp_path / "bad.jsonl").write_text("oops")
    records = f"clone.records=[{games}, {tmp_path / 'bad.jsonl'}]"
    options = *SMALL, "budget.steps=2000", "--out", tmp_path / "run", "--json"
    status, output, _ = hanalab("train", "hanabi/clone", records, *options)
    assert status == 0
    assert 0 < json.loads(output)["held_out_accuracy"] < 1
    assert "bad.jsonl, line 1: not valid JSON" in caplog.text
    assert hanalab("crossplay", tmp_path / "run", "piers", "--games", 2)[0] == 0
    assert hanalab("train", tmp_path / "run/config.yaml", *options[-3:], "--resume")[1] == output


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("clone.players=Nobody", "nobody in the games is called 'Nobody'"),
        ("rules.players=3", "no game under the config's rules: 0 refused, 300 of other rules"),
    ],
)
def test_settings_that_fit_no_game_are_refused(games, override, message):
    with pytest.raises(InputError, match=message):
        algorithm(games, override)


def test_records_are_required_and_must_be_enough_to_split(games, tmp_path):
    with pytest.raises(InputError, match="name the games to learn from"):
        algorithm("[]")
    write(tmp_path / "two.jsonl", read(games).records[:2])
    with pytest.raises(InputError, match="at least 3 different decks, not 2"):
        algorithm(tmp_path / "two.jsonl")


def test_a_recurrent_clone_plays_with_the_memory_that_it_learnt_with(games):
    network = "encoding=rich_cards", "network.kind=per_card", "network.memory=plain"
    clone = algorithm(games, *network, "clone.players=Iggi")
    trained(clone, 6)
    records, assessed = read(games).records, clone.assessment()
    held_out = [records[i] for i in np.unique(to_arrays(records).record[clone._held_out])]
    played = predict(clone.policy(), held_out, ["Iggi"])
    assert played["moves"] == assessed["held_out_moves"]
    assert played["cross_entropy"] == pytest.approx(assessed["held_out_loss"], abs=0.005)
    assert played["accuracy"] > 0.5
