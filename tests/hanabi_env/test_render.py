import numpy as np
import pytest

import hanabi_env
from hanabi_env.render import picture
from hanabi_env.render import text as render
from tests.hanabi_env.tables import Scripted


def text(table):
    return table.games.game.render_text(table.games.states[0])


def test_a_position_in_words():
    table = Scripted("R1 Y2 Y5 R2 R3 Y1", preset="small", max_life_tokens=2)
    table.make("play 0, play 0, hint 2")
    assert text(table).splitlines() == [
        "Turn 3   Hints 2/3   Lives 1/2   Deck 14   Score 1",
        "Fireworks: R1 Y0",
        "Discards: Y5",
        "  player_0  Y2        R3",
        "     hints  RY 12345  RY 12345",
        "> player_1  R2        Y1",
        "     hints  RY 2      RY 1345",
        "player_0 hinted rank 2 to player_1 (slots: 0).",
    ]


@pytest.mark.parametrize(
    ("max_score", "sizes"),
    [(25, [6, 5, 5, 5, 4, 1]), (30, [6, 5, 5, 5, 9, 1]), (10, [3, 2, 2, 2, 1, 1])],
)
def test_the_verdicts_come_in_bands(max_score, sizes):
    verdicts = [render.verdict(points, max_score) for points in range(max_score + 1)]
    assert verdicts == np.repeat(render.VERDICTS, sizes).tolist()


@pytest.mark.parametrize(("scoring", "band"), [("strict", 0), ("perfect", 0), ("lenient", 1)])
def test_the_crowd_judges_a_lost_game_by_what_counts(scoring, band):
    table = Scripted("R1 R5 R2 R3", preset="very_small", scoring=scoring)
    table.make("play 0, play 0")
    assert "crowd" not in text(table)
    table.make("play 0")
    assert text(table).endswith(f"misplayed R5.\nGame over. {render.VERDICTS[band]}")


@pytest.mark.parametrize(("score", "band"), [(0, 0), (1, -1)])
def test_under_perfect_scoring_only_a_whole_show_pleases_the_crowd(score, band):
    table = Scripted("R1 R5 R2 R3", preset="very_small", scoring="perfect")
    table.make("play 0, play 0")
    table.games.states["done"], table.games.states["score"] = True, score
    assert text(table).endswith(render.VERDICTS[band])


def test_a_view_is_drawn_with_its_own_cards_face_down():
    one, other = Scripted("B5 G5").games, Scripted("G5 B5").games
    views, draw = [games.observe(0, "view")[0] for games in (one, other)], one.game.render_image
    assert one.game.render_text(views[0]).count("??") == 5
    assert np.array_equal(draw(views[0]), draw(views[1]))
    assert not np.array_equal(draw(one.states[0]), draw(other.states[0]))


def test_each_suit_has_a_shape_of_its_own():
    shapes = {(look.corners, look.waist) for look in picture._LOOKS.values()}
    assert len(shapes) == len(hanabi_env.config.LETTERS)


def test_frames_keep_their_size_through_the_largest_game():
    table = Scripted(players=6, hand_size=6, extra_suit="black", max_life_tokens=32)
    first = table.games.game.render_image(table.games.states[0])
    while not table.turn.done:
        table.make("play 0")
    assert table.games.game.render_image(table.games.states[0]).shape == first.shape


def test_human_mode_prints_every_position(capsys):
    env = hanabi_env.env(render_mode="human")
    env.reset(seed=0)
    env.step(5)
    assert capsys.readouterr().out.count("Fireworks:") == 2
