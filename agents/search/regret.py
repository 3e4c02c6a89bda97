"""The regret of a move: what the best move would have gained over it, in the mover's beliefs.

Successive halving picks the strongest rival. Fresh deals then measure its gain, because the deals
that picked it would flatter it (the winner's curse). Every rollout goes on to the game's end, with
the search's agent in all seats.
"""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.search.base import Search
from agents.search.halving import Report, Round, run, successive_halving
from agents.search.particles import Particles, final_scores, new_streams
from agents.search.posterior import Posterior
from game_core.game import VIEW
from game_core.types import Array, Ints, Record

_PILOT_DEALS, _MOST_DEALS = 24, 1024


class Decision(NamedTuple):
    """All that a mover knew, and the move that was made.

    Attributes:
        memory: That of the search in the mover's seat.
        moves: The legal ones, the agent's likeliest first.
        seed: Fixes the rollouts.
    """

    view: Record
    memory: Record
    moves: Ints
    action: int
    seed: int


class Regret(NamedTuple):
    """In the game's own score, counted for the mover.

    Attributes:
        best: The move that was made, unless a rival did better.
        gain: That rival's over the move that was made, or 0.
        stderr: Of the comparison with the strongest rival.
        value: The result to expect after the move that was made.
        posterior: The beliefs from which the deals were drawn.
    """

    best: int
    gain: float
    stderr: float
    value: float
    posterior: Posterior


def decisions(search: Search, moves: Iterable[tuple[Array, int]], seed: int) -> Iterator[Decision]:
    """Take `search` through a game in every seat. A move is a true state and an action."""
    game, rng = search.game, np.random.default_rng(seed)
    seats, legal = np.arange(game.players), np.empty((1, game.actions.size), np.bool_)
    memories = search.new_memory(game.players)
    for states, action in moves:
        mover, streams = int(states["seat"][0]), new_streams(game.players, rng)
        views = game.observed(states.repeat(game.players), seats, VIEW)
        game.legal(states, legal)
        for seat in range(game.players):
            own = slice(seat, seat + 1)
            if seat == mover:
                prior = search.consult(views[own], legal, memories[own], streams[own]).prior[0]
            else:
                search.watch(views[own], memories[own], streams[own])
        own_seed = int(rng.integers(2**63))
        shuffled = np.random.default_rng(own_seed).permutation(np.flatnonzero(legal[0]))
        ranked = shuffled[np.argsort(-prior[shuffled], kind="stable")]
        yield Decision(views[mover], memories.copy()[mover], ranked, action, own_seed)


@dataclass(frozen=True)
class RegretEstimator:
    """Measures decisions by Monte Carlo rollouts.

    Attributes:
        search: Supplies the beliefs, and the agent that plays the rollouts.
        budget: About how many moves the rollouts for one decision make.
        particles: How many a belief starts with.
        notable: A gain that may be this large is measured on twice the deals.
    """

    search: Search
    budget: int
    particles: int
    notable: float

    def __call__(self, decisions: Iterable[Decision]) -> list[Regret]:
        return run(map(self._measure, decisions), final_scores)

    def _measure(self, decision: Decision) -> Generator[Round, Report, Regret]:
        rng, made = np.random.default_rng(decision.seed), decision.action
        sign = 1 if self.search.game.cooperative or decision.view["seat"] == 0 else -1
        posterior, rival = self._posterior(decision, rng), made
        if len(rivals := decision.moves[decision.moves != made]):
            deal = _dealer(posterior, rng, [])
            found = yield from successive_halving(rivals, deal, self.budget // 2, math.inf, sign)
            rival = found.move
            if posterior.is_importance_sample:
                posterior = self._posterior(decision, rng)

        origins: list[int] = []
        deal, pair = _dealer(posterior, rng, origins), np.array([made, rival])
        values, lengths = yield pair, deal(_PILOT_DEALS)
        size = min(int(self.budget / 4 / lengths.mean()), _MOST_DEALS)
        for more in (size - _PILOT_DEALS, size):
            if more > 0:
                later, _ = yield pair, deal(more)
                values = np.hstack([values, later])
            gains = sign * (values[1] - values[0])
            error = _standard_error(gains, origins if posterior.is_importance_sample else None)
            if gains.mean() + error < self.notable:
                break
        gain, value = max(0.0, float(gains.mean())), sign * float(values[0].mean())
        return Regret(rival if gain else made, gain, error * (rival != made), value, posterior)

    def _posterior(self, decision: Decision, rng: np.random.Generator) -> Posterior:
        """If the particle filter has lost every particle, beliefs from counting alone."""
        view, size = decision.view, self.particles
        posterior = self.search.posterior(view, decision.memory, size, rng)
        if len(posterior.particles):
            return posterior
        states, seats = np.full(size, view), np.full(size, view["seat"], np.int64)
        self.search.game.resample(states, seats, new_streams(size, rng))
        return Posterior(Particles.begin(self.search.agent, states, rng), np.ones(size), rng, True)


def _dealer(
    posterior: Posterior, rng: np.random.Generator, origins: list[int]
) -> Callable[[int], Particles]:
    """Deals whose later shuffles differ too. The row that each came from is added to `origins`."""

    def deal(size: int) -> Particles:
        rows = posterior.draw(size)
        origins.extend(rows.tolist())
        deals = posterior.deals_of(rows)
        deals.states["stream"] = new_streams(size, rng)["stream"]
        return deals

    return deal


def _standard_error(gains: Array, clusters: list[int] | None) -> float:
    """Of the mean, and cluster-robust where deals share a particle.

    It allows for one more deal that differs by a point, as a few that agree prove little.
    """
    residuals = gains - gains.mean()
    squares = residuals @ residuals
    if clusters is not None:
        squares = max(squares, np.square(np.bincount(clusters, residuals)).sum())
    return math.sqrt(squares + 1) / len(gains)
