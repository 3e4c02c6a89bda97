"""Single-agent SPARTA (Lerer et al. 2020): one step of policy improvement, made during play."""

from typing import Self

import numpy as np

from agents.policies.trained import TrainedPolicy
from agents.search.base import Blueprint, Search
from agents.search.halving import Halving, successive_halving
from agents.search.hanabi.belief import Belief
from game_core.errors import check_integer
from game_core.kernels.bits import count
from game_core.kernels.jit import kernel
from game_core.policy import Policy
from game_core.types import Array, Bools, Ints, Record
from hanabi_env.belief import worth
from hanabi_env.game import Hanabi
from hanabi_env.state import MAX_CARDS, MAX_DECK, MAX_TURNS, STATE, fitting, is_among

# A network's mistakes are smaller than a bot's. It takes more and shorter rollouts to see them.
_NETWORK_BUDGET, _NETWORK_ENDGAME, _BOT_BUDGET = 24_000, 24, 10_000

_SHORTFALL = 0.25  # Within so many points of the best score, rollouts find next to nothing.
_LONG_SHOT = 0.1  # A network's move is tried if its probability times the budget reaches this,
_LAST_CARDS = 3  # or if the deck is so small that rollouts are cheap.


class HanabiSearch(Search):
    """Rolls its moves out from the hands that would explain the partners' play so far.

    Attributes:
        endgame: It searches once the deck has at most so many cards.
    """

    game_type = Hanabi
    game: Hanabi

    def __init__(self, agent: Policy, budget: int, endgame: int) -> None:
        super().__init__(agent, budget)
        self.endgame = endgame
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
    def create(cls, agent: Policy, budget: int | None, endgame: int | None) -> Self:
        is_network = isinstance(agent, TrainedPolicy)
        if budget is None:
            budget = _NETWORK_BUDGET if is_network else _BOT_BUDGET
        if endgame is None:
            endgame = _NETWORK_ENDGAME if is_network else MAX_DECK
        return cls(agent, budget, check_integer("search.endgame", endgame, 0, MAX_DECK))

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        blueprint = self.consult(observation, action_mask, memory, streams)
        in_deck = len(self.game.cards) - observation["drawn"]
        if isinstance(self.agent, TrainedPolicy):
            is_cheap = in_deck <= _LAST_CARDS
            tried = (blueprint.prior * self.budget >= _LONG_SHOT) | is_cheap[:, None]
            blueprint = blueprint._replace(candidates=action_mask & tried)
        return self._improved(blueprint, observation, memory, streams, in_deck <= self.endgame)

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        self._take_notes(observation, memory)
        if self.agent.memory_dtype is not None:
            own = memory["agent"].copy()
            self.agent.watch(self._encoded(observation), own, streams)
            memory["agent"] = own

    def could_remember(self, memory: Array, states: Array) -> Bools:
        unnoted = np.arange(MAX_TURNS) >= states["turn"][:, None] - 1  # It has yet to see the last.
        is_true = ((memory["history"] == states["history"]) | unnoted).all(axis=1)
        return is_true & self.agent.could_remember(memory["agent"], states)

    def consult(self, views: Array, legal: Bools, memory: Array, streams: Array) -> Blueprint:
        self._take_notes(views, memory)
        own = memory["agent"].copy()  # Contiguous, as an agent is used to.
        blueprint = self._blueprint(views, legal, own, streams)
        memory["agent"] = own
        return blueprint

    def posterior(
        self, view: Record, memory: Record, limit: int, rng: np.random.Generator
    ) -> Belief:
        history = memory["history"][: view["turn"]]
        belief = Belief(self.game, self.agent, view, history, ~memory["ruled_out"], limit, rng)
        belief.particles.remind(view["seat"], memory["agent"])
        return belief

    def _take_notes(self, views: Array, memory: Array) -> None:
        _note_each(views, self.game.tables, memory["history"], memory["ruled_out"])

    def _search(
        self, view: Record, memory: Record, moves: Ints, rng: np.random.Generator
    ) -> Halving:
        belief = self.posterior(view, memory, self.particle_limit, rng)
        if not len(belief.particles):
            return int(moves[0])
        rules = self.game.tables
        enough = _ceiling(view, rules) - (0 if rules["perfect"] else _SHORTFALL)
        return (yield from successive_halving(moves, belief.deal, self.budget, enough))

    def leaf_values(self, states: Array) -> Array:
        return np.where(states["done"], states["score"], np.nan)


@kernel
def _ceiling(view: Record, rules: Record) -> int:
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
