"""Random games in each engine: every step makes a move, an observation and a mask.

The moves are chosen beforehand, so that no engine pays for choosing them. Dealing is timed.
"""

import functools
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from experiments.benchmark.timing import Workload
from game_core.batch import Batch
from game_core.game import Game
from game_core.streams import Use, sample

_STEPS = 200_000  # About as many in each run of a batch: enough to dwarf the clock's resolution.
_MIN_TURNS, _MAX_TURNS = 8, 2000
_WARM_UP = 30  # Turns, after which the games of a batch are no longer all at their start.
_OPENSPIEL_GAMES = 100
_CHANCE, _TERMINAL = -1, -4  # OpenSpiel's names for whose turn it is.
_AEC_STEPS = 1000


def batch(game: Game, size: int, encoding: str | None = None, threads: int = 1) -> Workload:
    games = Batch(game, size, encoding=encoding, threads=threads)
    games.reset()
    streams = games.spawn_streams(Use.EXPLORATION)

    def explore() -> Any:
        games.step(actions := sample(games.turn.action_mask, streams))
        return actions

    for _ in range(_WARM_UP):
        explore()
    start = games.snapshot()
    moves = [explore() for _ in range(min(max(_STEPS // size, _MIN_TURNS), _MAX_TURNS))]

    def run() -> None:
        for actions in moves:
            games.step(actions)

    return Workload(size * len(moves), run, lambda: games.restore(start))


def plain_copy(game: Game, size: int) -> Workload:
    """No more than copying finished observations, which no engine can beat by much."""
    source, target = (game.new_observations(size, next(iter(game.layouts))) for _ in range(2))
    source[:] = 1
    turns = _STEPS // size

    def run() -> None:
        for _ in range(turns):
            np.copyto(target, source)

    return Workload(size * turns, run)


def openspiel(players: int, *, deal: bool = True) -> Workload:
    """OpenSpiel's Hanabi, which wraps the Hanabi Learning Environment's C++ engine.

    It leaves dealing to its caller. Without `deal`, the cards too are chosen beforehand. Either
    way it is spared turning its lists into arrays.
    """
    import pyspiel

    game, chooser = pyspiel.load_game("hanabi", {"players": players}), random.Random(0)
    cards: list[int] = []
    moves: list[int] = []

    def play(draw: Callable[[Any], int], choose: Callable[[Any], int]) -> None:
        for _ in range(_OPENSPIEL_GAMES):
            state = game.new_initial_state()
            while (player := state.current_player()) != _TERMINAL:
                if player == _CHANCE:
                    state.apply_action(draw(state))
                else:
                    state.observation_tensor()
                    state.legal_actions_mask()
                    state.apply_action(choose(state))

    def dealer() -> Callable[[Any], int]:
        choices = random.Random(1).choices  # The same cards each time, so the same moves are legal.
        return lambda state: choices(*zip(*state.chance_outcomes(), strict=True))[0]

    play(
        _noting(dealer(), cards),
        _noting(lambda state: chooser.choice(state.legal_actions()), moves),
    )
    return Workload(len(moves), lambda: play(dealer() if deal else _from(cards), _from(moves)))


def _noting(choose: Callable[[Any], int], notes: list[int]) -> Callable[[Any], int]:
    def choose_and_note(state: Any) -> int:
        notes.append(choose(state))
        return notes[-1]

    return choose_and_note


def _from(notes: list[int]) -> Callable[[Any], int]:
    return functools.partial(next, iter(notes))  # The state is the default, which is never reached.


def aec(env: Any) -> Workload:
    """The usual PettingZoo loop. Unlike the others, it picks its moves as it goes."""
    chooser = random.Random(0)
    env.reset(seed=0)

    def run() -> None:
        for _ in range(_AEC_STEPS):
            seen, _, over, _, _ = env.last()
            while over:
                env.step(None)
                if not env.agents:
                    env.reset()
                seen, _, over, _, _ = env.last()
            env.step(int(chooser.choice(seen["action_mask"].nonzero()[0])))

    return Workload(_AEC_STEPS, run)
