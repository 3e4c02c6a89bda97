"""Which hands a Hanabi player may hold, if the partners follow a known agent.

The game is replayed from its first move. As long as the player holds only cards that have been
revealed since, there is one line. It branches wherever a card that is still hidden was drawn, and
each move of a partner weighs the branches by the agent's chance of making it. As later hints are
known in advance, few branches are started in vain.
"""

import numpy as np

from agents.search.lines import Lines
from agents.search.particles import draw, thin
from game_core.policy import Policy
from game_core.types import Array, Bools, Record
from hanabi_env import actions
from hanabi_env.game import Hanabi
from hanabi_env.state import COLOR_HINT, HIDDEN, MAX_CARDS

# At first, a partner is taken to have strayed from the agent in 0.1 of 2 moves.
_STRAYED, _MOVED = 0.1, 2.0
_ONE_OF = np.eye(MAX_CARDS, dtype=np.int8)


class Belief:
    """The viewer's possible hands, each in a game of its own.

    Args:
        game: The rules.
        agent: Whom the partners are taken to follow.
        view: The position, in which the viewer is to move.
        history: All the moves that led to it.
        fits: Which cards the hints allow at each position of the deck, [positions, cards].
        limit: The most hands to keep at a time.
        rng: Decides which ones, if there are more.

    Attributes:
        lines: The games, with what the partners would remember of them. There are none if all the
            hands that were kept have proved impossible.
        weights: In proportion to their chances.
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
    ) -> None:
        self._viewer, self._limit, self._rng = int(view["viewer"]), limit, rng
        deck = view["deck"][: len(game.cards)]
        self._hidden = np.flatnonzero(deck[: view["drawn"]] == HIDDEN)
        self._fits = fits.astype(np.float32)
        unseen = _ONE_OF[game.cards].sum(axis=0) - _ONE_OF[deck[deck != HIDDEN]].sum(axis=0)
        self._left = unseen[None].astype(np.int8)  # For each line, the copies not yet placed.
        self._strayed, self._moved = np.full((2, game.players), [[_STRAYED], [_MOVED]])

        states = np.zeros(1, game.state_dtype)
        game.deal(states, np.ones(1, np.bool_), deck.clip(min=0)[None])  # 0 holds a card's place.
        states["seat"] = (view["seat"] - view["turn"]) % game.players
        self.lines, self.weights = Lines.begin(agent, states, rng), np.ones(1)
        self._replay(_actions_of(game, history))

    def deal(self, size: int) -> Lines:
        """Games with hands drawn by their chances, and decks shuffled afresh."""
        rows = draw(self.weights, size, self._rng)
        lines = self.lines.take(rows)
        cards = np.tile(np.arange(MAX_CARDS), size).repeat(self._left[rows].ravel())
        decks, top = self._rng.permuted(cards.reshape(size, -1), axis=1), lines.states["drawn"][0]
        lines.states["deck"][:, top : top + decks.shape[1]] = decks
        return lines.reseeded(self._rng)

    def _replay(self, history: list[int]) -> None:
        remembers = self.lines.agent.memory_dtype is not None
        for action in history:
            if not self._branch_on_new_cards():
                return
            seat = self.lines.states["seat"][0]
            self.lines.watch(but=self._viewer)
            if seat != self._viewer and (len(self.lines) > 1 or remembers):
                self._weigh(seat, action)
            self.lines.step(np.full(len(self.lines), action))
        if self._branch_on_new_cards():
            self.lines.watch()

    def _branch_on_new_cards(self) -> bool:
        """Give an identity to each hidden card drawn so far; return whether any line is left."""
        while len(self._hidden) and self._hidden[0] < self.lines.states["drawn"][0]:
            position, self._hidden = self._hidden[0], self._hidden[1:]
            rows, cards = np.nonzero(self._left * self._fits[position])
            left = self._left[rows] - _ONE_OF[cards]
            can_go_on = (left @ self._fits[self._hidden].T).all(axis=1)
            weights = self.weights[rows] * self._left[rows, cards] * can_go_on
            if not weights.any():
                self.lines, self.weights = self.lines.take(rows[:0]), weights[:0]
                return False
            kept, self.weights = thin(weights, self._limit, self._rng)
            self.lines, self._left = self.lines.take(rows[kept]), left[kept]
            hands = self.lines.states["hands"][:, self._viewer]
            slot = (hands["position"][0] == position).argmax()
            hands["card"][:, slot] = self.lines.states["deck"][:, position] = cards[kept]
        return True

    def _weigh(self, seat: int, action: int) -> None:
        """Take in a partner's move, which is the agent's or else, by the doubt, any at all.

        The doubt is the share of that partner's moves that seem not to have been the agent's. So a
        move that fits no hand leaves the weights as they are, and makes later ones count for less.
        """
        odds, doubt = self.lines.ask(), self._strayed[seat] / self._moved[seat]
        astray = doubt / odds.shape[1]
        chances = astray + (1 - doubt) * odds[:, action] / odds.sum(axis=1)
        weights = self.weights * chances
        if len(weights) > 1:
            self._strayed[seat] += astray * self.weights.sum() / weights.sum()
            self._moved[seat] += 1
            kept, self.weights = thin(weights, self._limit, self._rng)
            if len(kept) < len(weights):
                self.lines, self._left = self.lines.take(kept), self._left[kept]


def _actions_of(game: Hanabi, history: Array) -> list[int]:
    ids = {parts: action for action, parts in enumerate(actions.table(game.config))}
    moves = history[["kind", "seat", "target", "value", "slots"]].tolist()
    return [
        ids[kind, (target - seat) % game.players, value]
        if kind >= COLOR_HINT
        else ids[kind, 0, slots.bit_length() - 1]
        for kind, seat, target, value, slots in moves
    ]
