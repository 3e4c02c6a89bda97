"""What holds under every combination of rule options."""

import copy
from typing import get_args

import numpy as np
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import hanabi_env
from game_core import InputError
from hanabi_env import HanabiConfig
from hanabi_env.state import COLOR_HINT, MAX_TURNS
from tests.hanabi_env.tables import peeking_moves

GAMES = 6


def values_of(field):
    """Every value that the config allows, so that a new option is covered when it is added."""
    if field.annotation is int:
        low, high = field.metadata
        return st.sampled_from(sorted({*range(low.ge, min(high.le, 8) + 1), high.le}))
    return st.sampled_from(get_args(field.annotation) or (False, True))


RULES = st.fixed_dictionaries({key: values_of(f) for key, f in HanabiConfig.model_fields.items()})
LARGEST = {"players": 6, "hand_size": 6, "max_information_tokens": 32, "max_life_tokens": 32}
LONGEST = {"max_information_tokens": 32, "max_life_tokens": 32, "ending": "all_or_nothing"}


def check_cards_are_conserved(state, config):
    moves = state["history"][: state["turn"]]
    lost = moves["value"][(moves["kind"] < COLOR_HINT) & ~moves["scored"]].tolist()
    built = [5 * suit + r for suit in range(config.suits) for r in range(state["fireworks"][suit])]
    hands = [state["hands"][seat, : state["held"][seat]] for seat in range(config.players)]
    slots, deck = np.concatenate(hands), config.deck
    undrawn = state["deck"][state["drawn"] : len(deck)].tolist()
    assert sorted(lost + built + slots["card"].tolist() + undrawn) == deck
    assert sorted(lost) == [card for i, card in enumerate(deck) if int(state["discards"]) >> i & 1]
    assert (slots["suits"] >> slots["card"] // 5 & slots["ranks"] >> slots["card"] % 5 & 1).all()


def check_nothing_leaks(games, seat, seed):
    twin = copy.deepcopy(games)
    twin.resample(seat, seed=seed)
    for encoding in ("canonical", "cards", "view"):
        assert_array_equal(twin.observe(seat, encoding), games.observe(seat, encoding))
    moving = games.turn.seat == seat
    assert_array_equal(twin.turn.action_mask[moving], games.turn.action_mask[moving])
    check_cards_are_conserved(twin.states[0], games.game.config)


def check_bounds(games):
    config, states = games.game.config, games.states
    assert 0 <= states["tokens"].min() <= states["tokens"].max() <= config.max_information_tokens
    assert 0 <= states["lives"].min() <= states["lives"].max() <= config.max_life_tokens
    for encoding, layout in games.game.layouts.items():
        seen = games.observe(encoding=encoding)
        assert layout.low <= seen.min() <= seen.max() <= layout.high


def result_by_the_book(games):
    config, states = games.game.config, games.states
    fireworks = states["fireworks"].sum(axis=1)
    full = fireworks == config.max_score
    survived = full if config.ending == "all_or_nothing" else states["lives"] > 0
    return {"strict": fireworks * survived, "lenient": fireworks, "perfect": full}[config.scoring]


@settings(max_examples=120)
@given(rules=RULES, seed=st.integers(0, 2**32), care=st.sampled_from([0.5, 0.9, 1]))
@example(rules=LARGEST | {"extra_suit": "plain", "empty_hints": True}, seed=0, care=0.9)
@example(rules=LONGEST | {"extra_suit": "rainbow", "token_on": "any_play"}, seed=0, care=1)
def test_any_rules_make_a_sound_game(rules, seed, care):
    try:
        games = hanabi_env.batch(GAMES, seed=seed, autoreset=False, **rules)
    except InputError:
        assume(False)  # The deck is too small for these hands.
    config, rng = games.game.config, np.random.default_rng(seed)
    turn, totals = games.reset(), np.zeros((GAMES, config.players))
    for step in range(MAX_TURNS):
        assert_array_equal(turn.action_mask.any(axis=1), ~turn.done)
        totals += games.step(peeking_moves(games, rng, care)).reward
        check_bounds(games)
        check_cards_are_conserved(games.states[step % GAMES], config)
        if step % 7 == 0:
            check_nothing_leaks(games, rng.integers(config.players), step)
        if turn.done.all():
            break
    assert turn.done.all()
    assert_array_equal(turn.score, result_by_the_book(games))
    assert (totals == turn.score[:, None]).all()
