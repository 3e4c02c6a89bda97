"""A game that has no table of its own."""

import io
import json
import runpy
import sys
from pathlib import Path

import pytest

import hanalab
from experiments.viewer.games import read_any
from game_core import InputError
from game_core.game import GAMES

STORED = Path(__file__).with_name("seeded_1.json")


@pytest.fixture
def briscola(own_names):
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "briscola.py"))
    return "briscola"


def test_a_plug_ins_game_is_played_resumed_and_replayed(briscola, tmp_path, monkeypatch, capsys):
    def play(*typed):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(map(str, typed))))
        return hanalab.play(game=briscola, terminal=True, out=str(tmp_path), seed=1)

    every_move = range(GAMES[briscola].create().actions.size)
    first = play("dance", "rules", "suggest", *every_move)
    output = capsys.readouterr().out
    for words in "Your hand:", "type the name of a move", "random suggests", "random moved":
        assert words in output
    assert (first["finished"], first["turns"] > 0) == (False, True)
    last = play(*[*every_move] * 20)
    assert (last["finished"], last["turns"], last["file"]) == (True, 40, first["file"])
    assert f"Score {last['score']}." in capsys.readouterr().out
    [read] = hanalab.replay(last["file"], html=tmp_path / "page.html", agent="random")
    assert (read["score"], read["names"]) == (last["score"], ["human", "random"])
    with pytest.raises(InputError, match="no review for briscola"):
        hanalab.review(last["file"])


def test_the_player_is_told_nothing_that_is_hidden(briscola, sit, play_on):
    session = play_on(sit("random", briscola), 6)
    told = session.state()
    truth = session.game.render_text(session.story.games.states[0])
    session.story.games.resample(session.seat, seed=0)
    session.story.moments[-1].states[:] = session.story.games.states
    assert session.game.render_text(session.story.games.states[0]) != truth
    assert session.state() == told


def test_the_stored_format_still_opens():
    [game] = hanalab.replay(STORED)
    assert (game["game"], game["turns"], game["finished"], game["score"]) == ("matrix", 2, True, 8)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"game": "chess"}, "a plug-in must be imported"),
        ({"version": 2}, "needs a newer hanalab"),
        ({"game_version": 7}, "matrix version 7"),
        ({"seed": "-1"}, '"seed" must be'),
        ({"actions": [3]}, '"actions" must be'),
        ({"actions": [1, 1, 1]}, "after the end"),
        ({"players": ["Ann"]}, '"players" must be 2 names'),
    ],
)
def test_a_bad_record_is_refused_with_its_reason(tmp_path, change, reason):
    (file := tmp_path / "game.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    [refusal] = read_any(file).refused
    assert reason in refusal.reason
