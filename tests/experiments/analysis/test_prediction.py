import json
import math

import pytest

import hanalab as lab
from agents import load, load_team, pretrained
from agents.learning.hanabi.demonstrations import read_games, split_by_deck
from experiments.analysis.evaluate import play
from experiments.analysis.prediction import LEAST_PROBABILITY
from experiments.training.config import Config
from game_core.records.record import seats_of, to_arrays
from hanabi_env.records import read, write
from hanabi_env.records.writing import from_batch

CLONE, PROXY = "pretrained/hanabi-clone-2p", "pretrained/hanabi-proxy-2p"


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    [shard] = play(load_team(["hgroup", "piers"]), 30)
    path = tmp_path_factory.mktemp("records") / "games.jsonl"
    write(path, from_batch(shard.games, ["Ann", "Bob"]))
    return path


def test_a_network_predicts_by_its_probabilities_behind_a_wrapper_too(games):
    wrapped = load(f"forgetful:{CLONE},rate=0")
    plain, behind = (lab.predict(agent, games)["cross_entropy"] for agent in (CLONE, wrapped))
    assert plain == pytest.approx(behind)
    assert wrapped.agent.greedy


def test_an_agent_with_a_memory_foretells_all_its_own_moves(games):
    own, other = (lab.predict("hgroup", games, player=name) for name in ("Ann", "Bob"))
    assert (own["accuracy"], own["cross_entropy"], own["games"]) == (1, 0, 30)
    assert 0 < other["accuracy"] < 0.9
    missed = 1 - other["accuracy"]
    assert other["cross_entropy"] == pytest.approx(-missed * math.log(LEAST_PROBABILITY))
    assert own["moves"] + other["moves"] == sum(len(r.actions) for r in read(games).records)


def test_a_uniform_guess_scores_what_counting_gives(games, hanalab):
    choices = to_arrays(read(games).records).action_mask.sum(axis=1)
    result = json.loads(hanalab("predict", "random", games, "--json")[1])
    assert result["accuracy"] == pytest.approx((1 / choices).mean())
    assert result["cross_entropy"] == pytest.approx(sum(map(math.log, choices)) / len(choices))
    assert f"{result['accuracy']:.3f} ± " in hanalab("predict", "random", games)[1]


def test_a_greedy_network_predicts_by_its_probabilities(games):
    greedy, mixing = (lab.predict(f"pretrained/hanabi-2p,greedy={x}", games) for x in (1, 0))
    assert greedy["cross_entropy"] == mixing["cross_entropy"]


def test_games_of_other_rules_are_left_out_with_a_warning(games, tmp_path, caplog):
    lab.evaluate("piers", 2, players=3, record=tmp_path / "three.jsonl")
    assert lab.predict("pretrained/hanabi-3p", games, tmp_path / "three.jsonl")["games"] == 2
    assert "left out 30 games" in caplog.text


def test_the_skilled_games_are_read(shared_data):
    result = lab.predict("hgroup", shared_data / "ah2ac2" / "3_player_games_val.safetensors")
    assert (result["games"], result["moves"]) == (221, 12_412)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pretrained/hanabi-3p"], "trained under other rules"),
        (["piers", "--player", "Cy"], "nobody in the games is called 'Cy'"),
        (["greedy"], "greedy plays hanamikoji"),
    ],
)
def test_bad_input_is_refused(games, hanalab, arguments, message):
    status, out, err = hanalab("predict", arguments[0], games, *arguments[1:])
    assert (status, out, message in err) == (2, "", True)


def test_the_proxy_predicts_held_out_people_nearly_as_well_as_its_clone(shared_data, tmp_path):
    config = Config.load(pretrained.folder_of(CLONE) / "config.yaml")
    files = [shared_data / folder / "human_games" / "games.jsonl" for folder in ("", "extra")]
    records = read_games(load(CLONE).game, files)
    moves = to_arrays(records)
    by_people = seats_of(records, ["Bob"], "players")[moves.record, moves.seat]
    share = config.options.held_out
    *_, held_out = split_by_deck(records, moves.record, by_people, share, config.seed)
    write(tmp_path / "games.jsonl", [records[i] for i in sorted(set(moves.record[held_out]))])
    clone, proxy = (lab.predict(name, tmp_path, player="Bob") for name in (CLONE, PROXY))
    assert (clone["moves"], clone["accuracy"]) == (3353, pytest.approx(0.560, abs=0.002))
    assert proxy["accuracy"] > clone["accuracy"] - 0.04
