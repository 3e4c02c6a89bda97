"""Each convention, on a position worked by hand. Slot 0 is the oldest."""

from functools import partial

import pytest

from tests.agents.bots.hanabi.positions import choice

hgroup = partial(choice, "hgroup")
NOTHING_TO_HINT = "W3 W4 G4 Y4 Y3 "


def test_the_focus_is_the_newest_card_touched():
    assert hgroup(NOTHING_TO_HINT + "B3 R4 G3 R1 B4", "hint R") == "play 3"


def test_the_focus_is_the_chop_if_that_is_touched():
    assert hgroup(NOTHING_TO_HINT + "R1 B3 G3 R4 B4", "hint R") == "play 0"


@pytest.mark.parametrize("rank", "25")
def test_a_saved_chop_is_kept_and_the_next_card_goes(rank):
    assert hgroup(NOTHING_TO_HINT + f"R{rank} B3 G3 R4 B4", f"hint {rank}") == "discard 1"


def test_a_color_hint_on_the_chop_may_save_a_last_copy():
    top = "R4 W3 W4 G4 Y4  R4 B3 G3 B4 Y3  G3 W2"
    assert hgroup(top, "discard 1, discard 4, hint R", discard_at_max_tokens=True) == "play 0"
    assert hgroup(top, "discard 0, discard 4, hint R", discard_at_max_tokens=True) != "play 0"


def test_a_last_copy_on_the_chop_is_saved_before_a_play():
    top = "W3 W4 G4 Y4 R1  B3 G5 G3 R4 B4  Y3"
    assert hgroup(top, "hint 4, hint R") == "play 4"
    assert hgroup("W3 W4 G4 Y4 R1  G5 B3 G3 R4 B4", "hint 4, hint R") == "hint 5"


def test_good_touch_plays_the_second_one_unasked():
    top = NOTHING_TO_HINT + "B3 R1 G3 Y1 B4  G3 B3"
    assert hgroup(top, "hint 1, play 1, discard 0") == "play 2"


def test_it_hints_around_a_bad_touch():
    top = "Y1 W4 G4 Y4 W3  B3 Y1 G3 R1 B4  G3"
    assert hgroup(top) == "hint 1"
    assert hgroup(top, "play 0, hint 4") == "hint R"


def test_a_card_about_to_be_misplayed_is_fixed():
    top = NOTHING_TO_HINT + "B3 R1 G3 R1 B4  G3"
    assert hgroup(top, "hint 1, play 1") == "hint R"


def test_a_play_hint_waits_for_a_card_that_is_lined_up():
    top = "W3 W4 G4 Y4 R1  B3 G3 B4 Y3 R2  G3 B3"
    assert hgroup(top, "hint 4, hint R, hint R") != "play 4"
    assert hgroup(top, "hint 4, hint R, hint R, discard 0, play 4") == "play 3"


FINESSE = NOTHING_TO_HINT + "B3 G3 B4 G4 R1  B3 G3 B4 Y3 R2  W4"


def test_a_finesse_is_given_answered_and_followed():
    assert hgroup(FINESSE, players=3) in ("hint R +2", "hint 2 +2")
    assert hgroup(FINESSE, "hint R +2", players=3) == "play 4"
    assert hgroup(FINESSE, "hint 2 +2, play 4", players=3) == "play 4"


def test_level_one_has_no_finesses():
    assert choice("hgroup,level=1", FINESSE, players=3) in ("hint R", "hint 1")
    assert choice("hgroup,level=1", FINESSE, "hint R +2", players=3) != "play 4"


def test_a_prompt_comes_before_a_finesse():
    top = NOTHING_TO_HINT + "B3 R2 B4 R1 G4  B3 G3 B4 Y3 R3  W4 G3 W3 Y4"
    moves = "hint R, play 3, discard 0, hint R +2"
    assert hgroup(top, moves, players=3) == "play 1"


def test_on_the_last_life_it_plays_only_what_is_proven():
    top = NOTHING_TO_HINT + "B3 B4 G3 R4 R1  G3 B3"
    assert hgroup(top, "play 0, play 0, hint R", max_life_tokens=4) == "play 3"
    assert hgroup(top, "play 0, play 0, hint R", max_life_tokens=3) != "play 3"
