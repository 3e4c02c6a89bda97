"""Each named rule, on positions worked by hand."""

from functools import partial

import pytest

from agents.bots.hanabi.rule_list import Rule, RuleList
from tests.agents.bots.hanabi.positions import choices

HANDS = "R1 Y1 G3 G4 B5  R1 W3 B1 B3 B4"
TWO_ONES = "hint 3, hint 1"  # The first player then knows of two 1s.
RED_IS_DOWN = "hint 3, hint 1, play 0, hint Y"  # And now holds Y1, known, and G3 G4 B5.


def follows(rule, top, moves="", **rules):
    """What a rule does; None if it does not apply, so that the moves left are all as likely."""
    alone, nothing = (partial(RuleList, rules=order) for order in ([rule], []))
    odds = choices(alone, top, moves, **rules)
    return None if odds == choices(nothing, top, moves, **rules) else odds


def test_without_a_rule_every_legal_move_is_as_likely():
    moves = [f"play {s}" for s in range(5)] + [f"hint {value}" for value in "RWB134"]
    assert choices(partial(RuleList, rules=[]), HANDS) == pytest.approx(
        dict.fromkeys(moves, 1 / 11)
    )


def test_the_first_rule_that_applies_wins():
    order = [Rule.DISCARD_DEAD, Rule.DISCARD_OLDEST, Rule.PLAY_SAFE]
    assert choices(partial(RuleList, rules=order), HANDS, TWO_ONES) == {"discard 0": 1}


def test_a_one_is_safe_until_some_one_is_down():
    assert follows(Rule.PLAY_SAFE, HANDS, TWO_ONES) == {"play 0": 1}
    assert follows(Rule.PLAY_SAFE, HANDS, "hint 3, hint 1, play 0, hint 5") is None
    assert follows(Rule.PLAY_SAFE, HANDS, RED_IS_DOWN) == {"play 0": 1}


@pytest.mark.parametrize(("lives", "expected"), [(2, {"play 0": 1}), (1, None)])
def test_a_likely_card_needs_a_life_to_spare(lives, expected):
    moves = "hint 3, hint 1, play 0, hint 5"  # Of 12 unseen 1s, 11 are playable.
    assert follows(Rule.PLAY_LIKELY, HANDS, moves, max_life_tokens=lives) == expected


def test_an_unhinted_card_is_good_enough_only_for_the_reckless():
    assert follows(Rule.PLAY_LIKELY, HANDS) is None
    assert follows(Rule.PLAY_RECKLESSLY, HANDS) == {"play 0": 1}  # 13 of 45 unseen cards are 1s.
    assert follows(Rule.PLAY_RECKLESSLY, "R2 R2 R3 R3 R4 Y1 Y1 G1 G1 B1") is None  # 10 of 45.


def test_the_last_gamble_waits_for_an_empty_deck():
    top = "R2 R1 R3 R4 R5 R1 R1 R2 R3 R4"
    assert follows(Rule.PLAY_LAST_GAMBLE, top, "hint 1", colors=1) == {"play 0": 1}
    assert follows(Rule.PLAY_LAST_GAMBLE, top, "hint 1", colors=2) is None


def test_a_card_is_dead_once_played_or_cut_off():
    assert follows(Rule.DISCARD_DEAD, HANDS, RED_IS_DOWN) is None
    played = "hint 3, hint 1, hint 4, hint Y, hint W, play 0"
    assert follows(Rule.DISCARD_DEAD, "Y1 R1 G3 G4 B5 Y1 W3 B1 B3 B4", played) == {"discard 0": 1}
    cut_off = "hint 4, hint B, hint B, hint 5, hint W, discard 0, hint W, discard 0"
    assert follows(Rule.DISCARD_DEAD, "R1 Y1 G3 B5 G4 B4 B4 W1 W3 R3", cut_off) == {"discard 3": 1}


def test_the_likeliest_dead_card_is_the_hinted_one():
    top = "G3 G4 Y1 B5 W2 R1 W3 B1 B3 B4"
    moves = "hint 3, hint 1, hint 4, play 0"
    assert follows(Rule.DISCARD_LIKELIEST_DEAD, top + " G2", moves) == {"discard 2": 1}


def test_discards_need_room_for_a_token():
    assert follows(Rule.DISCARD_OLDEST, HANDS) is None
    assert follows(Rule.DISCARD_OLDEST, HANDS, TWO_ONES) == {"discard 0": 1}
    any_slot = {f"discard {s}": 0.2 for s in range(5)}
    assert follows(Rule.DISCARD_RANDOM, HANDS, TWO_ONES) == pytest.approx(any_slot)


def test_a_useful_hint_gives_the_rank_then_the_color_then_moves_on():
    assert follows(Rule.HINT_USEFUL, HANDS) == {"hint 1": 1}
    assert follows(Rule.HINT_USEFUL, HANDS, "hint 1, hint 5") == {"hint R": 1}
    assert follows(Rule.HINT_USEFUL, HANDS, "hint 1, hint 5, hint R, hint 5") == {"hint B": 1}
    assert follows(Rule.HINT_USEFUL, HANDS, "hint 1, hint 5", max_information_tokens=2) is None


def test_a_useful_hint_may_skip_a_player():
    top = "R1 Y1 G3 G4 B5  R2 W3 B2 B3 B4  W4 W1 Y2 Y3 Y4"
    assert follows(Rule.HINT_USEFUL, top, players=3) == {"hint 1 +2": 1}


def test_a_playable_card_is_hinted_again_by_a_coin_toss():
    assert follows(Rule.HINT_PLAYABLE, HANDS, "hint 1, hint 5") == {"hint R": 0.5, "hint 1": 0.5}


def test_unknown_attributes_are_hinted_oldest_first():
    assert follows(Rule.HINT_UNKNOWN, HANDS) == {"hint R": 1}
    assert follows(Rule.HINT_UNKNOWN, HANDS, "hint R, hint 5") == {"hint 1": 1}


@pytest.mark.parametrize(
    ("rule", "tokens", "applies"),
    [
        (Rule.HINT_DEAD, 4, True),
        (Rule.HINT_DEAD, 3, False),
        (Rule.HINT_DEAD_IF_FEW_TOKENS, 5, True),
        (Rule.HINT_DEAD_IF_FEW_TOKENS, 6, False),
    ],
)
def test_a_dead_card_is_hinted_when_that_proves_it(rule, tokens, applies):
    moves = "hint 1, hint 1, play 0, play 2"  # Two tokens go, and the partner's R1 is dead.
    odds = follows(rule, HANDS + " G2 G2", moves, max_information_tokens=tokens)
    assert odds == ({"hint R": 1} if applies else None)


def test_the_most_informative_hint_counts_only_news():
    assert follows(Rule.HINT_MOST, HANDS) == {"hint B": 1}
    assert follows(Rule.HINT_MOST, HANDS, "hint B, hint 5") == {"hint 1": 1}


def test_a_random_hint_picks_a_card_and_then_an_attribute():
    tenths = {"R": 1, "W": 1, "B": 3, "1": 2, "3": 2, "4": 1}
    expected = {f"hint {value}": n / 10 for value, n in tenths.items()}
    assert follows(Rule.HINT_RANDOM, HANDS) == pytest.approx(expected)
