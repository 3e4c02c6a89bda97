"""The errors of groups, against simulations whose true spread is known."""

import numpy as np
import pytest

from experiments.analysis.groups import PairingKind, compare_groups

SELF, WITHIN = PairingKind(0, 0, True), PairingKind(0, 0, False)
BETWEEN = PairingKind(0, 1, False)


def estimates(games, size):
    """The first `size` agents' means and errors: in self-play, cross-play, and with the rest."""
    own = games[:size, :size]
    alone = np.eye(size, dtype=bool)
    by_deck = {SELF: own[alone].mean(axis=0), WITHIN: own[~alone].mean(axis=0)}
    by_deck[BETWEEN] = games[:size, size:].mean(axis=(0, 1))
    result = compare_groups(games.mean(axis=2), [i >= size for i in range(len(games))], by_deck)
    return [
        [result[f"self_play{part}"][0], *result[f"cross_play{part}"][0]] for part in ("", "_stderr")
    ]


@pytest.mark.parametrize("size", [3, 5])
@pytest.mark.parametrize(
    ("seed_sd", "pair_sd", "deck_sd"), [(1, 0, 0), (0, 0, 3), (1, 0.5, 3), (0, 1, 0)]
)
def test_the_error_is_the_spread_over_new_seeds_and_decks(size, seed_sd, pair_sd, deck_sd):
    """A score is the sum of two seeds' effects, the pair's and the deck's."""
    random, decks, errors = np.random.default_rng(0), 20, []
    for _ in range(1000):
        seeds = random.normal(0, seed_sd, 2 * size)
        pairs = np.triu(random.normal(0, pair_sd, (2 * size, 2 * size)))
        scores = seeds[:, None] + seeds + pairs + np.triu(pairs, 1).T
        errors.append(estimates(scores[..., None] + random.normal(0, deck_sd, decks), size)[1])
    seed_parts = np.array([4, 4, 2]) * seed_sd**2 / size
    pair_parts = pair_sd**2 / np.array([size, size * (size - 1) / 2, size**2])
    truth = np.sqrt(seed_parts + pair_parts + deck_sd**2 / decks)
    ratios = np.sqrt(np.square(errors).mean(axis=0)) / truth
    assert (ratios > 0.95).all(), ratios
    # The jackknife counts the effects of pairs several times, which shows where they are alone.
    widest = 1 if seed_sd or deck_sd else np.sqrt(2 * (size - 1) / (size - 2))
    assert (ratios < 1.1 * widest).all(), ratios


def test_seeds_that_split_evenly_into_camps_do_not_look_certain():
    camps = np.array([0, 0, 1, 1, 0, 1])
    games = np.where(camps[:, None] == camps, 24.0, 0.0)[..., None].repeat(2, axis=2)
    means, errors = estimates(games, 4)
    assert means == [24, 8, 12]
    pairs = [24, 24, 0, 0, 0, 0]
    assert errors == pytest.approx([0, np.std(pairs, ddof=1) / np.sqrt(6), 12 / np.sqrt(7)])


def test_one_pair_has_no_error():
    means, errors = estimates(np.ones((3, 3, 2)), 2)
    assert (means, errors) == ([1, 1, 1], [0, None, 0])
