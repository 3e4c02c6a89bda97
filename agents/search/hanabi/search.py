"""SPARTA (Lerer et al. 2020): one step of policy improvement, made during play.

With a finite `eta` it is update-equivalence search (Sokota et al. 2024), as in Ataraxos: it departs
only to moves that the partners half expect, so every seat can search.
"""

import math
from dataclasses import replace
from typing import Self

import numpy as np

from agents.policies.trained import soft_policy
from agents.search.base import Blueprint, Search
from agents.search.halving import Halving, Verdict, successive_halving
from agents.search.hanabi.belief import STRAYED, Belief
from agents.search.hanabi.tuning import tuning_for
from agents.search.particles import Particles, final_scores
from game_core.errors import check_integer
from game_core.kernels.bits import count
from game_core.kernels.jit import kernel
from game_core.policy import Policy, carried_by_wrapper
from game_core.types import Array, Bools, Ints, Record
from hanabi_env.belief import worth
from hanabi_env.game import Hanabi
from hanabi_env.state import MAX_CARDS, MAX_DECK, MAX_TURNS, STATE, fitting, is_among

_LAST_CARDS = 3  # With no more in the deck, every move is tried, and rollouts run to the end.


class HanabiSearch(Search):
    """Rolls its moves out from the hands that would explain the partners' play so far.

    Attributes:
        endgame: It searches once the deck has at most so many cards.
        strayed: Its beliefs' prior of the partner noise.
    """

    game_type = Hanabi
    game: Hanabi
    strayed = STRAYED

    def __init__(self, agent: Policy, budget: int, endgame: int, eta: float = math.inf) -> None:
        super().__init__(agent, budget, eta)
        self.endgame, self._tuning = endgame, tuning_for(agent)
        self.budget_per_particle = self._tuning.budget_per_particle
        self._partner = soft_policy(agent) if eta < math.inf else agent
        blank = agent.new_memory()
        # Under `observation_type=minimal`, a view has only the last move and its hint.
        self.memory_dtype = np.dtype(
            [
                ("agent", blank.dtype, blank.shape),
                ("history", STATE["history"]),
                ("ruled_out", np.bool_, (MAX_DECK, MAX_CARDS)),  # By hints, for each deck position.
            ],
            align=True,
        )

    @classmethod
    def create(
        cls, agent: Policy, budget: int | None, endgame: int | None, eta: float | None
    ) -> Self:
        usual = tuning_for(agent)
        endgame = usual.endgame if endgame is None else endgame
        check_integer("search.endgame", endgame, 0, MAX_DECK)
        return cls(agent, budget or usual.budget, endgame, eta or usual.eta)

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        self._take_notes(observation, memory)
        if self.agent.memory_dtype is not None:
            own = memory["agent"].copy()
            self.agent.watch(self._encoded(observation), own, streams)
            memory["agent"] = own

    def carry_over(self, memory: Array) -> Array:
        return carried_by_wrapper(self, self.agent, memory)

    def could_remember(self, memory: Array, states: Array) -> Bools:
        unnoted = np.arange(MAX_TURNS) >= states["turn"][:, None] - 1  # It has yet to see the last.
        is_true = ((memory["history"] == states["history"]) | unnoted).all(axis=1)
        return is_true & self.agent.could_remember(memory["agent"], states)

    def consult(self, views: Array, legal: Bools, memory: Array, streams: Array) -> Blueprint:
        self._take_notes(views, memory)
        own = memory["agent"].copy()  # Contiguous, as an agent is used to.
        blueprint = self._blueprint(views, legal, own, streams)
        memory["agent"] = own
        in_deck = self._in_deck(views)[:, None]
        is_likely = blueprint.prior * self.budget >= self._tuning.long_shot
        tried = legal & (in_deck <= self.endgame) & (is_likely | (in_deck <= _LAST_CARDS))
        return blueprint._replace(candidates=tried)

    def _posterior(
        self, view: Record, memory: Record, limit: int, rng: np.random.Generator
    ) -> Belief:
        history, fits = memory["history"][: view["turn"]], ~memory["ruled_out"]
        options = self.strayed, self.sheds_particles
        belief = Belief(self.game, self._partner, view, history, fits, limit, rng, *options)
        belief.particles = replace(belief.particles, agent=self.agent)
        belief.particles.remind(view["seat"], memory["agent"])
        return belief

    def _take_notes(self, views: Array, memory: Array) -> None:
        _note_each(views, self.game.tables, memory["history"], memory["ruled_out"])

    def _search(
        self, view: Record, memory: Record, moves: Ints, bonuses: Array, rng: np.random.Generator
    ) -> Halving:
        belief = self.posterior(view, memory, self.particle_limit, rng)
        if not len(belief.particles):
            return Verdict(int(moves[0]), moves[:0], np.empty(0))
        rules, tuning = self.game.tables, self._tuning
        enough = ceiling(view, rules) - (0 if rules["perfect"] else tuning.shortfall)
        halving = successive_halving(
            moves, belief.deal, self.budget, enough, bonuses=bonuses, threshold=tuning.threshold
        )
        return (yield from halving)

    def leaf_values(self, particles: Particles, moves: int) -> Array:
        """A value head cuts rollouts short, unless the end is near."""
        values, states = final_scores(particles, moves), particles.states
        if moves == self._tuning.horizon:
            far = np.flatnonzero(~states["done"] & (self._in_deck(states) > _LAST_CARDS))
            if len(far):
                values[far] = states["score"][far] + particles.take(far).values()
        return values

    def _in_deck(self, states: Array) -> Ints:
        return len(self.game.cards) - states["drawn"]


@kernel
def ceiling(view: Record, rules: Record) -> int:
    """The best score that the discards and the turns left still allow."""
    reachable = worth(view, rules).reachable
    if not rules.all_or_nothing:
        plays = rules.deck_size - view.drawn + view.turns_left
        reachable = min(reachable, count(view.played) + plays)
    return reachable // rules.max_score if rules.perfect else reachable


@kernel
def _note_each(views: Array, rules: Record, histories: Array, ruled_out: Bools) -> None:
    for i in range(len(views)):
        view = views[i]
        for turn in range(max(0, view.turn - 1) if rules.minimal else 0, view.turn):
            histories[i, turn] = view.history[turn]
        for s in range(view.held[view.viewer]):
            slot = view.hands[view.viewer, s]
            for card in range(MAX_CARDS):
                ruled_out[i, slot.position, card] |= not is_among(rules, card, fitting(rules, slot))
