import numpy as np
import pytest

import agents
import hanalab
from agents.bots.uniform import Uniform
from experiments.analysis.crossplay import crossplay
from experiments.analysis.evaluate import evaluate, play
from hanabi_env import Hanabi


def scores(team, decks):
    [shard] = play(team, decks)
    return shard.games.turn.score


def test_two_players_play_every_deck_in_both_seatings():
    outer, piers = agents.load_team(["outer", "piers"])
    mixed = (scores([outer, piers], 15) + scores([piers, outer], 15)) / 2
    alone = scores([outer], 15), scores([piers], 15)

    def stderr(values):
        return values.std(ddof=1) / np.sqrt(15)

    result = crossplay([outer, piers], 15)
    for key, of in ("mean", np.mean), ("stderr", stderr):
        expected = [[of(alone[0]), of(mixed)], [of(mixed), of(alone[1])]]
        np.testing.assert_allclose(result.matrices()[key], expected)
    assert result.summary == pytest.approx(
        {
            "self_play": np.mean(alone),
            "self_play_stderr": stderr(np.mean(alone, axis=0)),
            "cross_play": mixed.mean(),
            "cross_play_stderr": stderr(mixed),
        }
    )
    assert sum(result.cells[0][1].results.values()) == 30
    assert result.cells[1][1].metrics["mean"] == evaluate([piers], 15)["mean"]


def test_a_guest_takes_one_seat_of_a_larger_table_and_each_in_turn():
    guest, host = agents.load_team(["internal", "iggi"], players=3)
    seatings = [guest, host, host], [host, guest, host], [host, host, guest]
    rotated = [scores(seatings[deck % 3], 6)[deck] for deck in range(6)]
    assert crossplay([guest, host], 6).matrices()["mean"][0][1] == pytest.approx(np.mean(rotated))


def test_each_agent_observes_in_its_own_encoding():
    game, widths = Hanabi.create(), set()

    class Flat(Uniform):
        def act(self, observation, action_mask, memory, streams):
            widths.add((self.encoding, observation.shape[1]))
            return super().act(observation, action_mask, memory, streams)

    team = [Flat(game), Flat(game)]
    team[0].encoding, team[1].encoding = "canonical", "cards"
    crossplay([*team, agents.load("piers")], 2)
    assert widths == {("canonical", 658), ("cards", game.layout("cards").size)}


def test_opponents_results_mirror_each_other():
    result = crossplay(agents.load_team(["greedy", "random"], "hanamikoji"), 30).matrices()
    means, wins = np.array(result["mean"]), np.array(result["win_rate"])
    assert means[0, 1] > 0
    np.testing.assert_allclose(means, -means.T)
    np.testing.assert_allclose(wins, 1 - wins.T)


def test_one_agent_has_no_cross_play():
    assert crossplay([agents.load("random")], 1).summary["cross_play"] is None


def test_objects_of_one_class_get_a_label_each():
    first, second = (Uniform(Hanabi.create()) for _ in range(2))
    result = hanalab.crossplay([first, "random", second, first], games=2)
    name = "agents.bots.uniform:Uniform"
    assert result["agents"] == [f"{name} #1", "random", f"{name} #2", f"{name} #1"]
    assert result["provenance"]["agents"] == result["agents"]
