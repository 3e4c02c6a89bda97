"""A particle filter over a Hanabi player's hand, for partners who follow a known agent.

The game is replayed from its first move. As long as the player holds only cards that have been
revealed since, there is one particle. It branches wherever a card that is still hidden was drawn,
and each move of a partner weighs the branches by the agent's probability of making it. As later
hints are known in advance, few branches are started in vain.
"""

import math

import numpy as np

from agents.search.particles import Particles
from agents.search.posterior import Posterior
from agents.search.resampling import thin
from game_core.policy import Policy
from game_core.types import Array, Bools, Ints, Record
from hanabi_env.game import Hanabi
from hanabi_env.records.ids import ids_in
from hanabi_env.state import HIDDEN, MAX_CARDS

# The prior of the partner noise: as if a partner had strayed from the agent in 0.1 of 2 moves.
STRAYED, _MOVED = 0.1, 2.0
_LIGHT = 0.5  # A particle is light below this share of 1 / limit, the mean weight of a full set.
_ONE_OF = np.eye(MAX_CARDS, dtype=np.int8)


class Belief(Posterior):
    """The viewer's possible hands, each in a game of its own.

    There are no particles if all the hands that were kept have proved impossible.

    Args:
        game: The rules.
        agent: Whom the partners are taken to follow.
        view: The position, in which the viewer is to move.
        history: All the moves that led to it.
        fits: Which cards the hints allow at each position of the deck, [positions, cards].
        limit: The most hands to keep at a time.
        rng: Decides which ones, if there are more.
        strayed: The prior of the partner noise: in how many of two moves a partner has strayed.
        sheds: Thin out the light particles after each move, down to a quarter of the limit.
    """

    def __init__(
        self,
        game: Hanabi,
        agent: Policy,
        view: Record,
        history: Array,
        fits: Bools,
        limit: int,
        rng: np.random.Generator,
        strayed: float = STRAYED,
        sheds: bool = False,
    ) -> None:
        self._viewer, self._limit = int(view["viewer"]), limit
        self._fewest = limit // 4 if sheds else limit
        deck = view["deck"][: len(game.cards)]
        self._hidden = np.flatnonzero(deck[: view["drawn"]] == HIDDEN)
        self._fits = fits.astype(np.float32)
        unseen = _ONE_OF[game.cards].sum(axis=0) - _ONE_OF[deck[deck != HIDDEN]].sum(axis=0)
        self._left = unseen[None].astype(np.int8)  # Each particle's copies not yet placed.
        self._inclusion = np.ones(1)  # The chance that each particle had of being kept so far.
        self._strayed, self._moved = np.full((2, game.players), [[strayed], [_MOVED]])

        states = np.zeros(1, game.state_dtype)
        game.deal(states, np.ones(1, np.bool_), deck.clip(min=0)[None])  # 0 holds a card's place.
        states["seat"] = (view["seat"] - view["turn"]) % game.players
        super().__init__(Particles.begin(agent, states, rng), np.ones(1), rng)
        self._replay(ids_in(game, history).tolist())

    def deals_of(self, rows: Ints) -> Particles:
        """Games with these particles' hands, and decks shuffled afresh."""
        particles, size = self.particles.take(rows), len(rows)
        cards = np.tile(np.arange(MAX_CARDS), size).repeat(self._left[rows].ravel())
        decks = self._rng.permuted(cards.reshape(size, -1), axis=1)
        top = particles.states["drawn"][0]
        particles.states["deck"][:, top : top + decks.shape[1]] = decks
        return particles.reseeded(self._rng)

    def _replay(self, history: list[int]) -> None:
        remembers = self.particles.agent.memory_dtype is not None
        for action in history:
            if not self._branch_on_new_cards():
                return
            seat = self.particles.states["seat"][0]
            self.particles.watch(but=self._viewer)
            if seat != self._viewer and (len(self.particles) > 1 or remembers):
                self._weigh(seat, action)
            self.particles.step(np.full(len(self.particles), action))
        if self._branch_on_new_cards():
            self.particles.watch()

    def _branch_on_new_cards(self) -> bool:
        """Identify each hidden card drawn so far; return whether any particle is left."""
        while len(self._hidden) and self._hidden[0] < self.particles.states["drawn"][0]:
            position, self._hidden = self._hidden[0], self._hidden[1:]
            rows, cards = np.nonzero(self._left * self._fits[position])
            left = self._left[rows] - _ONE_OF[cards]
            can_go_on = (left @ self._fits[self._hidden].T).all(axis=1)
            weights = self.weights[rows] * self._left[rows, cards] * can_go_on
            if not weights.any():
                self.particles, self.weights = self.particles.take(rows[:0]), weights[:0]
                self.effective_size = 0
                return False
            kept, chances = thin(weights, self._limit, self._rng)
            self.weights = weights[kept] / chances / weights.sum()
            self._inclusion = self._inclusion[rows[kept]] * chances
            self.particles, self._left = self.particles.take(rows[kept]), left[kept]
            hands = self.particles.states["hands"][:, self._viewer]
            slot = (hands["position"][0] == position).argmax()
            hands["card"][:, slot] = self.particles.states["deck"][:, position] = cards[kept]
        return True

    def _weigh(self, seat: int, action: int) -> None:
        """Take in a partner's move, which is the agent's or else any at all.

        The partner noise is the share of that partner's moves that seem not to have been the
        agent's. So a move that fits no hand leaves the weights as they are, and makes later ones
        count for less.
        """
        probabilities = self.particles.probabilities()
        noise = self._strayed[seat] / self._moved[seat]
        astray = noise / probabilities.shape[1]
        chances = astray + (1 - noise) * probabilities[:, action] / probabilities.sum(axis=1)
        weights = self.weights * chances
        if len(weights) > 1:
            self._strayed[seat] += astray * self.weights.sum() / weights.sum()
            self._moved[seat] += 1
            self.weights = weights / weights.sum()
            # A particle that was sure to be kept adds no sampling error.
            if variance := np.square(self.weights) @ (1 - self._inclusion):
                self.effective_size = min(self.effective_size, 1 / variance)
            self._shed_light_particles()

    def _shed_light_particles(self) -> None:
        """Thin out the hands that the partners' moves speak against, to spare the agent's time."""
        worth_keeping = np.minimum(self.weights * self._limit / _LIGHT, 1).sum()
        size = max(math.ceil(worth_keeping), self._fewest)
        if size < len(self.weights):
            kept, chances = thin(self.weights, size, self._rng)
            self.particles, self._left = self.particles.take(kept), self._left[kept]
            self.weights = self.weights[kept] / chances
            self._inclusion = self._inclusion[kept] * chances
