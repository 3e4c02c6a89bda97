"""Who sits where in the games of a training run."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.learning.spec import Partner
from game_core.policy import Policy
from game_core.table import VACANT
from game_core.types import Ints

LEARNER = VACANT
"""In a seating, a seat that the model plays. The others hold an index into the partners."""


class Seating(NamedTuple):
    """The arguments of a `Table`, and in each game a seat that is the learner's for sure."""

    policies: list[Policy]
    seats: Ints
    learner_seat: Ints


def partner_of_each(partners: Sequence[Partner], players: int, total: int) -> Ints:
    """For each of so many games, the index of its partner, in proportion to their weights."""
    rounds, weights = np.arange(total) // players, np.array([p.weight for p in partners])
    if (weights == weights[0]).all():
        return rounds % len(partners)
    middles = (rounds + 0.5) / -(-total // players)
    return np.searchsorted(weights.cumsum() / weights.sum(), middles)


def seat(partners: Sequence[Partner], players: int, games: Ints, total: int) -> Seating:
    """Seat the `games` with these numbers, of so many in all. The learner's seat goes round."""
    if not partners:
        return Seating([], np.full((len(games), players), LEARNER), np.zeros_like(games))
    own, chosen = games % players, partner_of_each(partners, players, total)[games]
    policies = [partner.policy for partner in partners if partner.policy]
    index = np.cumsum([partner.policy is not None for partner in partners]) - 1
    taken = np.array([(p.seats or players - 1) if p.policy else 0 for p in partners])
    after_own = (np.arange(players) - own[:, None]) % players
    is_taken = (after_own > 0) & (after_own <= taken[chosen, None])
    return Seating(policies, np.where(is_taken, index[chosen, None], LEARNER), own)
