"""Search for Hanamikoji: rollouts of an agent's best-liked moves, and an exact endgame."""

import numpy as np

from agents.search.base import Search
from agents.search.hanamikoji.belief import counts, listed_deals, replayed, sampled_deals
from agents.search.lines import Lines
from agents.search.particles import draw
from agents.search.race import Race, race
from game_core.policy import Policy
from game_core.types import Array, Bools, Ints, Record
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.state import NONE, PLAYERS

_CANDIDATES = 6
_TIE = 1e-9
_SIGNS = 1, -1  # Of each seat's result, beside seat 0's.

# What a lead of all the charm, and of all the geishas, adds to the outlook between rounds.
_CHARM, _GEISHAS = 1.0, 0.5


class HanamikojiSearch(Search):
    """A best response to its own agent, as far as the end of the round."""

    game: Hanamikoji

    def __init__(self, agent: Policy, budget: int) -> None:
        super().__init__(agent, budget)
        self.memory_dtype = agent.memory_dtype

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        advice = self._consult(observation, action_mask, memory, streams)
        return self._improved(advice, observation, memory, streams, ~observation["done"])

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        self.agent.watch(self._encoded(observation), memory, streams)

    def could_remember(self, memory: Array, states: Array) -> Bools:
        return self.agent.could_remember(memory, states)

    def _race(self, view: Record, memory: Record, moves: Ints, rng: np.random.Generator) -> Race:
        # A player's last action takes all the cards left, so the last two turns have few lines.
        is_endgame = view["turn"] >= self.game.tables["turns"] - PLAYERS
        imagine = listed_deals if is_endgame else sampled_deals
        deals, weights = imagine(self.game, view, self.hypotheses, rng)
        guesses, likelihoods = replayed(self.game, self.agent, deals, rng)
        seat, weights = int(view["seat"]), weights * likelihoods
        guesses.remind(seat, memory)
        if is_endgame:
            lines = guesses.take(np.arange(len(deals)).repeat(len(moves)))
            lines.step(np.tile(moves, len(deals)))
            results = self._respond(lines, weights.repeat(len(moves)), seat)
            values = np.average(results.reshape(len(deals), -1), axis=0, weights=weights)
            return int(moves[(values > values.max() - _TIE).argmax()])

        def deal(size: int) -> Lines:
            return guesses.take(draw(weights, size, rng)).reseeded(rng)

        return (yield from race(moves[:_CANDIDATES], deal, self.budget, 1, _SIGNS[seat]))

    def _judge(self, states: Array) -> Array:
        """The result, or an estimate from the markers if the match goes to another round."""
        charm = np.array(self.game.config.charm)
        worth = _CHARM * charm / charm.sum() + _GEISHAS / len(charm)
        lead = counts(states["markers"])[..., : len(charm)] @ worth @ _SIGNS
        is_new_round = (states["turn"] == 0) & (states["offer"] == NONE)
        outlook = np.where(is_new_round, np.tanh(lead), np.nan)
        return np.where(states["done"], states["score"], outlook)

    def _respond(self, lines: Lines, weights: Array, seat: int) -> Array:
        """Each line's mean result for `seat`, if it makes the best moves that its view allows.

        All lines have the same actions left, so they have one mover and end together.
        """
        verdicts = self._judge(lines.states)
        if not np.isnan(verdicts[0]):
            return _SIGNS[seat] * verdicts
        lines.watch(but=seat)
        is_own = lines.states["seat"][0] == seat
        odds = lines.legal() if is_own else lines.ask()
        rows, actions = np.divmod(np.flatnonzero(odds), odds.shape[1])
        chances, children = odds[rows, actions].astype(np.float64), lines.take(rows)
        children.step(actions)
        results = self._respond(children, weights[rows] * chances, seat)
        if is_own:
            seen = self.game.observed(lines.states, lines.states["seat"], "counts")
            _, sets = np.unique(seen.view(f"V{seen.shape[1]}")[:, 0], return_inverse=True)
            chances *= _best_in_sets(sets[rows], actions, weights[rows] * results)
        return np.bincount(rows, chances * results) / np.bincount(rows, chances)


def _best_in_sets(sets: Ints, actions: Ints, earnings: Array) -> Bools:
    """Whether each entry's action is the one that earns most over its whole information set."""
    totals = np.full((sets.max() + 1, actions.max() + 1), -np.inf)
    totals[sets, actions] = 0
    np.add.at(totals, (sets, actions), earnings)
    return totals.argmax(axis=1)[sets] == actions
