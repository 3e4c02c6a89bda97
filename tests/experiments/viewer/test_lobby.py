import pytest

from agents.registry import make_game
from experiments.viewer import form, partners
from experiments.viewer.lobby import Lobby


@pytest.mark.parametrize(
    ("game", "rules", "refusing"),
    [
        ("hanabi", {"players": 6}, set()),
        ("hanabi", {"extra_suit": "rainbow"}, {"hat"}),
        ("hanamikoji", {}, {"equilibrium"}),
        ("hanamikoji", {"preset": "small"}, set()),
    ],
)
def test_bots_that_refuse_the_rules_are_not_offered(game, rules, refusing):
    game = make_game(game, rules)
    assert partners.listed(game).keys() - partners.offered(game).keys() == refusing


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("hanabi", {}),
        ("hanabi", {"players": 6}),
        ("hanabi", {"players": 6, "hand_size": 5}),
        ("hanabi", {"colors": 1, "ranks": 2, "hand_size": 1}),
        ("hanamikoji", {"preset": "tiny"}),
        ("hanamikoji", {"preset": "tiny", "max_rounds": 3}),
    ],
)
def test_a_default_that_follows_from_another_option_is_no_change(game, rules):
    assert form.changed_rules(make_game(game, rules)) == rules


@pytest.mark.parametrize(
    ("players", "seat"),
    [
        (["runs/mine", "human"], 1),
        (["hgroup 0", "hgroup 1", "Ann"], 2),
        (["search:pretrained/hanabi-2p,budget=1000", "Ann"], 1),
        (["piers", "iggi"], 0),
    ],
)
def test_the_persons_seat_is_found_by_name(players, seat):
    assert partners.person_seat(players) == seat


@pytest.mark.parametrize(("is_chosen", "listed"), [(True, 1), (False, 2)])
def test_another_table_drops_only_a_deal_that_the_person_has_left(sit, is_chosen, listed):
    sit("piers").close()
    lobby = Lobby(sit("piers"), is_chosen)
    lobby.sit("hanabi", {}, "iggi", 0)
    lobby.close()
    assert len(lobby.saved()["games"]) == listed
