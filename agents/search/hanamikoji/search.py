"""Search for Hanamikoji: rollouts of an agent's likeliest moves, and an exact endgame."""

import math
from typing import Self

import numpy as np

from agents.policies.trained import TrainedPolicy
from agents.search.base import LEAST_PRIOR, Blueprint, Search
from agents.search.halving import Halving, Verdict, successive_halving
from agents.search.hanamikoji.belief import (
    counts,
    information_sets,
    listed_deals,
    replayed,
    sampled_deals,
    smoothed,
)
from agents.search.particles import Particles
from agents.search.posterior import Posterior
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.types import Array, Bools, Ints, Record
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.state import NONE, PLAYERS

_BUDGET, _CANDIDATES = 3_000, 6
_ETA = 50.0  # For a network that was saved with its critic.
_TIE = 1e-9
_SIGNS = 1, -1  # Of each seat's result, beside seat 0's.

# What a lead of all the charm, and of all the geishas, adds to the outlook between rounds.
_CHARM, _GEISHAS = 1.0, 0.5


class HanamikojiSearch(Search):
    """Values moves against its own agent, as far as the end of the round.

    With a finite `eta` it draws from softmax(log pi + eta Q), which is a step of mirror descent
    (Sokota et al. 2024). That keeps mixing, where a best response would be easy to read.
    """

    game_type = Hanamikoji
    fewest_particles = 512  # Deals come from the prior, so most of them get next to no weight.
    game: Hanamikoji

    def __init__(self, agent: Policy, budget: int, eta: float = math.inf) -> None:
        super().__init__(agent, budget, eta)
        self.memory_dtype = agent.memory_dtype

    @classmethod
    def create(
        cls, agent: Policy, budget: int | None, endgame: int | None, eta: float | None
    ) -> Self:
        if endgame is not None:
            raise InputError("search.endgame is an option for hanabi, not for hanamikoji")
        has_critic = isinstance(agent, TrainedPolicy) and agent.critic
        return cls(agent, budget or _BUDGET, eta or (_ETA if has_critic else math.inf))

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        self.agent.watch(self._encoded(observation), memory, streams)

    def carry_over(self, memory: Array) -> Array:
        return self.agent.carry_over(memory)

    def could_remember(self, memory: Array, states: Array) -> Bools:
        return self.agent.could_remember(memory, states)

    def consult(self, views: Array, legal: Bools, memory: Array, streams: Array) -> Blueprint:
        return self._blueprint(views, legal, memory, streams)

    def _posterior(
        self, view: Record, memory: Record, limit: int, rng: np.random.Generator
    ) -> Posterior:
        # A player's last action takes all the cards left, so the last two turns branch little.
        is_endgame = view["turn"] >= self.game.tables["turns"] - PLAYERS
        deals_of = listed_deals if is_endgame else sampled_deals
        deals, prior, is_whole = deals_of(self.game, view, limit, rng)
        particles, likelihoods = replayed(self.game, self.agent, deals, rng)
        particles.remind(int(view["seat"]), memory)
        weights = prior * likelihoods if is_whole else smoothed(prior, prior * likelihoods)
        return Posterior(particles, weights, rng, not is_endgame)

    def _search(
        self, view: Record, memory: Record, moves: Ints, bonuses: Array, rng: np.random.Generator
    ) -> Halving:
        posterior, seat = self.posterior(view, memory, self.particle_limit, rng), int(view["seat"])
        if posterior.is_importance_sample:
            rivals, sign = moves[:_CANDIDATES], _SIGNS[seat]
            return (yield from successive_halving(rivals, posterior.deal, self.budget, 1, sign))
        weights = posterior.weights
        children = posterior.particles.take(np.arange(len(weights)).repeat(len(moves)))
        children.step(np.tile(moves, len(weights)))
        results = self._respond(children, weights.repeat(len(moves)), seat)
        values = np.average(results.reshape(len(weights), -1), axis=0, weights=weights)
        return Verdict(int(moves[(values > values.max() - _TIE).argmax()]), moves, values)

    def _choice(self, verdict: Verdict, prior: Array) -> Array:
        if self.eta == math.inf:
            return super()._choice(verdict, prior)
        logits = np.log(np.maximum(prior[verdict.moves], LEAST_PRIOR)) + self.eta * verdict.values
        weights, probabilities = np.exp(logits - logits.max()), np.zeros(len(prior))
        probabilities[verdict.moves] = weights / weights.sum()
        return probabilities if len(verdict.moves) > 1 else prior

    def leaf_values(self, particles: Particles, moves: int = 0) -> Array:
        """The result, or an estimate from the markers if the match goes to another round."""
        states, charm = particles.states, np.array(self.game.config.charm)
        worth = _CHARM * charm / charm.sum() + _GEISHAS / len(charm)
        lead = counts(states["markers"])[..., : len(charm)] @ worth @ _SIGNS
        is_new_round = (states["turn"] == 0) & (states["offer"] == NONE)
        outlook = np.where(is_new_round, np.tanh(lead), np.nan)
        return np.where(states["done"], states["score"], outlook)

    def _respond(self, particles: Particles, weights: Array, seat: int) -> Array:
        """Each particle's value to `seat`, if it makes the best moves that its view allows.

        All particles have the same actions left, so they have one mover and end together.
        """
        values = self.leaf_values(particles)
        if not np.isnan(values[0]):
            return _SIGNS[seat] * values
        particles.watch(but=seat)
        is_own = particles.states["seat"][0] == seat
        probabilities = particles.legal() if is_own else particles.probabilities()
        rows, actions = np.divmod(np.flatnonzero(probabilities), probabilities.shape[1])
        chances, children = probabilities[rows, actions].astype(np.float64), particles.take(rows)
        children.step(actions)
        results = self._respond(children, weights[rows] * chances, seat)
        if is_own:
            seen = self.game.observed(particles.states, particles.states["seat"], "counts")
            _, sets = information_sets(seen)
            chances *= _best_in_sets(sets[rows], actions, weights[rows] * results)
        return np.bincount(rows, chances * results) / np.bincount(rows, chances)


def _best_in_sets(sets: Ints, actions: Ints, earnings: Array) -> Bools:
    """Whether each entry's action is the one that earns most over its whole information set."""
    totals = np.full((sets.max() + 1, actions.max() + 1), -np.inf)
    totals[sets, actions] = 0
    np.add.at(totals, (sets, actions), earnings)
    return totals.argmax(axis=1)[sets] == actions
