from tests.agents.bots.hanabi.positions import choice


def test_it_plays_the_card_that_a_partner_can_follow():
    assert choice("cheating", "R1 Y1 G3 G4 B5  Y2 W3 B2 B3 B4") == "play 1"


def test_it_discards_a_twin_rather_than_spend_a_token():
    assert choice("cheating", "R5 Y3 G3 Y3 B5  Y2 W3 B2 B3 B4", "hint 2, hint 5") == "discard 3"


def test_it_passes_rather_than_discard_a_useful_card():
    top = "R5 Y2 G3 W4 B5  Y3 W3 B2 B3 B4"
    assert choice("cheating", top, "hint 2, hint 5").startswith("hint")
    assert choice("cheating", top, "hint 2, hint 5", max_information_tokens=2) == "discard 3"
