"""Random games in each engine: every step makes a move, an observation and a mask.

The moves are chosen beforehand, so that no engine pays for choosing them. Dealing is timed.
"""

import random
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


def openspiel(players: int) -> Workload:
    """OpenSpiel's Hanabi, which wraps the Hanabi Learning Environment's C++ engine."""
    import pyspiel

    game, chooser = pyspiel.load_game("hanabi", {"players": players}), random.Random(0)
    histories: list[list[tuple[bool, int]]] = []
    for _ in range(_OPENSPIEL_GAMES):
        state = game.new_initial_state()
        histories.append([])
        while not state.is_terminal():
            action = chooser.choice(state.legal_actions())
            histories[-1].append((not state.is_chance_node(), action))
            state.apply_action(action)

    def run() -> None:
        for history in histories:
            state = game.new_initial_state()
            for is_move, action in history:
                if is_move:
                    state.observation_tensor()
                    state.legal_actions_mask()
                state.apply_action(action)

    return Workload(sum(is_move for history in histories for is_move, _ in history), run)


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
