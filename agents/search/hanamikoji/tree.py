"""A small game in sequence form (von Stengel 1996), listed by playing every move on the kernel.

An *information set* is a position as the mover knows it, which is its observation. A *sequence* is
a legal move in an information set. Players forget nothing, so it also stands for all their earlier
moves, and sequence 0 stands for none. A *strategy* gives each sequence its probability within its
information set, for both seats at once.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement as multisets

import numpy as np

from game_core import streams
from game_core.errors import InputError
from game_core.game import CHEATING, Game
from game_core.kernels.jit import kernel
from game_core.policy import Policy
from game_core.streams import Purpose, Use
from game_core.table import checked_probabilities
from game_core.types import Array, Bools, Ints
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.state import PLAYERS

SOLVABLE = "tiny", "small"
_DEALS_AT_ONCE = 256
_POSITIONS_AT_ONCE = 4096

ENDING = np.dtype([("sequences", np.int32, (PLAYERS,)), ("payoff", np.float64)], align=True)
"""A way for the game to end: each seat's last sequence, and seat 0's result times its chance."""


def is_solvable(game: Game) -> bool:
    return (
        isinstance(game, Hanamikoji)
        and game.config.preset in SOLVABLE
        and game.config.max_rounds == 1
    )


def deals(game: Hanamikoji) -> Iterator[tuple[tuple[int, ...], float]]:
    """Each deck with its chance. Decks that differ only in the order within a hand count as one."""
    config, hand = game.config, game.config.hand_size
    # The card set aside, seat 1's hand, seat 0's hand with its first draw, and the other draws.
    sizes = [1, hand, hand + 1, *[1] * (PLAYERS * len(config.kinds) - 1)]

    def deal(left: Sequence[int], sizes: Sequence[int]) -> Iterator[tuple[tuple[int, ...], float]]:
        if not sizes:
            yield (), 1.0
            return
        for cards in multisets(range(len(left)), sizes[0]):
            taken = [cards.count(card) for card in range(len(left))]
            if ways := math.prod(map(math.comb, left, taken)):
                for rest, chance in deal(
                    [n - k for n, k in zip(left, taken, strict=True)], sizes[1:]
                ):
                    yield cards + rest, chance * ways / math.comb(sum(left), sizes[0])

    for (aside, *cards), chance in deal(config.charm, sizes):
        yield (aside, *cards[hand : 2 * hand], *cards[:hand], *cards[2 * hand :]), chance


class GameTree:
    """Every information set, sequence and ending of a game.

    Attributes:
        index: The number of each information set, by its observation's bytes. A set comes after
            those that lead to it.
        states: For each set, one state in it,
        masks: its legal moves,
        parents: the sequence by which its seat came to it,
        starts: and its first sequence. One more entry ends the last set.
        endings: The `ENDING` of each game that is not a draw.
    """

    def __init__(self, game: Game) -> None:
        if not (isinstance(game, Hanamikoji) and is_solvable(game)):
            raise InputError(
                "only one round of hanamikoji is small enough to solve, and only with the rule "
                f"{' or '.join(f'preset={preset}' for preset in SOLVABLE)}"
            )
        self.game = game
        self.index: dict[bytes, int] = {}
        self.states = np.empty(0, game.state_dtype)
        self.masks = np.empty((0, game.actions.size), np.bool_)
        self.parents, self.starts = np.empty(0, np.int64), np.ones(1, np.int64)
        decks, chances = map(np.array, zip(*deals(game), strict=True))
        chunks = (slice(i, i + _DEALS_AT_ONCE) for i in range(0, len(decks), _DEALS_AT_ONCE))
        self.endings = np.concatenate([self._walk(decks[c], chances[c]) for c in chunks])
        self._first_sets = self._identify(self._dealt(decks), np.zeros((len(decks), PLAYERS), int))
        self._chances = chances
        self.seats = self.states["seat"].astype(np.int64)

    def __len__(self) -> int:
        """The number of information sets."""
        return len(self.index)

    def _dealt(self, decks: Ints) -> Array:
        states = np.zeros(len(decks), self.game.state_dtype)
        self.game.deal(states, np.ones(len(decks), np.bool_), decks.astype(np.int8))
        return states

    def _walk(self, decks: Ints, chances: Array) -> Array:
        """Play all games from some decks in step, which works since all have the same length."""
        game, states, lines = self.game, self._dealt(decks), np.zeros(len(decks), ENDING)
        lines["payoff"] = chances
        while not states["done"].all():
            sets = self._identify(states, lines["sequences"])
            rows, actions = np.nonzero(self.masks[sets])
            rank = np.arange(len(rows)) - np.searchsorted(rows, rows)
            states, lines = states.take(rows), lines.take(rows)
            lines["sequences"][np.arange(len(rows)), states["seat"]] = (
                self.starts[sets[rows]] + rank
            )
            game.step(states, actions.copy(), np.empty((len(rows), PLAYERS), np.float32))
        lines["payoff"] *= states["score"]
        return lines[states["score"] != 0]

    def _identify(self, states: Array, sequences: Array) -> Ints:
        """The information set of each state. Those met for the first time are entered."""
        known, index = len(self), self.index
        keys = keys_of(self._observe(states, "counts"))
        sets = np.array([index.setdefault(key, len(index)) for key in keys])
        numbers, rows = np.unique(sets, return_index=True)
        rows = rows[numbers >= known]
        masks = np.empty((len(rows), self.game.actions.size), np.bool_)
        self.game.legal(new := states.take(rows), masks)
        self.states, self.masks = np.append(self.states, new), np.vstack([self.masks, masks])
        self.parents = np.append(self.parents, sequences[rows, new["seat"]])
        self.starts = np.append(self.starts, self.starts[-1] + masks.sum(axis=1).cumsum())
        return sets

    def _observe(self, states: Array, encoding: str) -> Array:
        return self.game.observed(states, states["seat"], encoding)

    def strategy_of(self, policy: Policy, samples: int = 1, seed: int = 0) -> tuple[Array, bool]:
        """What a policy does in every information set, and whether that is known exactly.

        It is not if the policy draws random numbers. Then the mean of `samples` answers stands in.
        """
        if policy.memory_dtype is not None or policy.encoding == CHEATING:
            raise InputError(f"{type(policy).__name__} acts on more than its observation")
        fresh = streams.spawn(len(self), seed, Purpose.EVALUATION, Use.POLICIES)
        sources = fresh.copy()
        strategy = self._ask(policy, sources)
        if exact := np.array_equal(sources, fresh):
            samples = 1
        for _ in range(samples - 1):
            strategy += self._ask(policy, sources)
        return strategy / samples, exact

    def _ask(self, policy: Policy, sources: Array) -> Array:
        weights = [np.ones(1)]
        for first in range(0, len(self), _POSITIONS_AT_ONCE):
            rows = slice(first, first + _POSITIONS_AT_ONCE)
            masks, observation = self.masks[rows], self._observe(self.states[rows], policy.encoding)
            answer = policy.act(
                observation, masks.copy(), policy.new_memory(len(masks)), sources[rows]
            )
            weights.append(checked_probabilities(answer, masks, policy)[masks])
        return self.normalized(np.concatenate(weights))

    def normalized(self, weights: Array) -> Array:
        """The strategy in proportion to `weights`, and uniform in a set where they are all 0."""
        strategy = np.ones(len(weights))
        _normalize(self.starts, weights, strategy)
        return strategy

    def table(self, strategy: Array) -> Array:
        """A strategy as move probabilities, [information sets, actions]."""
        table = np.zeros(self.masks.shape)
        table[self.masks] = strategy[1:]
        return table

    def openings(self, strategy: Array) -> Array:
        """The share of games that begin with each action."""
        return self._chances @ self.table(strategy)[self._first_sets]

    def plan(self, strategy: Array) -> Array:
        """The chance that a seat plays each of its sequences, if cards and opponent allow."""
        plan = np.ones(len(strategy))
        _multiply_down(self.starts, self.parents, strategy, plan)
        return plan

    def values(self, seat: int, strategy: Array, *, respond: bool = False) -> Array:
        """What each of a seat's sequences earns, weighted by the cards' and the opponent's chances.

        From there on the seat follows `strategy`, or with `respond` makes its best moves. Entry 0
        is its mean result in the whole game.
        """
        values = np.zeros(len(strategy))
        _collect(self.endings, seat, self.plan(strategy), values)
        _back_up(self.starts, self.parents, self.seats == seat, strategy, respond, values)
        return values

    def best_responses(self, strategy: Array) -> list[float]:
        """The best mean result that each seat can have against `strategy`."""
        return [float(self.values(seat, strategy, respond=True)[0]) for seat in range(PLAYERS)]

    def exploitability(self, strategy: Array) -> float:
        """What a best response wins over both seats in turn. It is 0 only in an equilibrium."""
        return sum(self.best_responses(strategy)) / PLAYERS


def keys_of(observations: Array) -> list[bytes]:
    """The keys of `GameTree.index` for observations in the `counts` encoding."""
    return np.ascontiguousarray(observations).view(f"V{observations.shape[1]}")[:, 0].tolist()


@kernel
def _normalize(starts: Ints, weights: Array, strategy: Array) -> None:
    for i in range(len(starts) - 1):
        total = weights[starts[i] : starts[i + 1]].sum()
        for s in range(starts[i], starts[i + 1]):
            strategy[s] = weights[s] / total if total > 0 else 1 / (starts[i + 1] - starts[i])


@kernel
def _multiply_down(starts: Ints, parents: Ints, strategy: Array, plan: Array) -> None:
    for i, parent in enumerate(parents):
        for s in range(starts[i], starts[i + 1]):
            plan[s] = plan[parent] * strategy[s]


@kernel
def _collect(endings: Array, seat: int, plan: Array, values: Array) -> None:
    sign = 1 - 2 * seat
    for i in range(len(endings)):
        sequences = endings[i].sequences
        values[sequences[seat]] += sign * endings[i].payoff * plan[sequences[1 - seat]]


@kernel
def _back_up(
    starts: Ints, parents: Ints, own: Bools, strategy: Array, respond: bool, values: Array
) -> None:
    for i in range(len(parents) - 1, -1, -1):
        if own[i]:
            best, mean = -math.inf, 0.0
            for s in range(starts[i], starts[i + 1]):
                best, mean = max(best, values[s]), mean + strategy[s] * values[s]
            values[parents[i]] += best if respond else mean
