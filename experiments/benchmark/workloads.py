"""Random games in each engine: every step makes a move, an observation and a mask.

Choosing the moves is not timed, and dealing is.
"""

import functools
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from experiments.benchmark.timing import Workload
from game_core.batch import Batch
from game_core.device_batch import DeviceBatch, device_named
from game_core.game import Game

_STEPS = 200_000  # About as many in each run of a batch: enough to dwarf the clock's resolution.
_MIN_TURNS, _MAX_TURNS = 8, 2000
_WARM_UP = 30  # Turns, after which the games of a batch are no longer all at their start.
_OPENSPIEL_GAMES = 100
_CHANCE, _TERMINAL = -1, -4  # OpenSpiel's names for whose turn it is.
_AEC_STEPS = 1000


def batch(game: Game, size: int, encoding: str | None = None, threads: int = 1) -> Workload:
    """A user's loop: numpy chooses the moves between the steps, and so uses the caches too."""
    games, rng = Batch(game, size, encoding=encoding, threads=threads), np.random.default_rng(0)
    mask, actions = games.reset().action_mask, np.zeros(size, np.int64)

    def choose() -> None:
        actions[:] = (rng.random(mask.shape) * mask).argmax(axis=1)

    for _ in range(_WARM_UP):
        choose()
        games.step(actions)
    turns = min(max(_STEPS // size, _MIN_TURNS), _MAX_TURNS)
    return Workload(size, lambda: games.step(actions), choose, turns)


def gpu_batch(game: Game, size: int) -> Workload:
    """The same loop with torch on a GPU. Each step is checked, and waited for."""
    import torch

    games = DeviceBatch(game, size, device_named("cuda"))
    mask = torch.as_tensor(games.reset().action_mask, device="cuda")
    actions = torch.zeros(size, dtype=torch.int64, device="cuda")

    def choose() -> None:
        actions.copy_((mask * (1 + torch.rand(mask.shape, device="cuda"))).argmax(1))
        torch.cuda.synchronize()

    for _ in range(_WARM_UP):
        choose()
        games.step(actions)
    return Workload(size, lambda: games.step(actions), choose, _MIN_TURNS)


def plain_copy(game: Game, size: int) -> Workload:
    """No more than copying finished observations, which no engine can beat by much."""
    source, target = (game.new_observations(size, next(iter(game.layouts))) for _ in range(2))
    source[:] = 1
    return Workload(size, lambda: np.copyto(target, source), calls=_STEPS // size)


def openspiel(players: int) -> Workload:
    """OpenSpiel's Hanabi, which wraps the Hanabi Learning Environment's C++ engine.

    It leaves dealing to its caller, which is done the cheapest way: by a choice among the kinds of
    card that are left. It is spared turning its lists into arrays.
    """
    import pyspiel

    game, chooser = pyspiel.load_game("hanabi", {"players": players}), random.Random(0)
    moves: list[int] = []

    def play(choose: Callable[[Any], int]) -> None:
        draw = random.Random(1).choice  # The same cards each time, so the same moves are legal.
        for _ in range(_OPENSPIEL_GAMES):
            state = game.new_initial_state()
            while (player := state.current_player()) != _TERMINAL:
                if player == _CHANCE:
                    state.apply_action(draw(state.legal_actions()))
                else:
                    state.observation_tensor()
                    state.legal_actions_mask()
                    state.apply_action(choose(state))

    def choose_and_note(state: Any) -> int:
        moves.append(chooser.choice(state.legal_actions()))
        return moves[-1]

    play(choose_and_note)
    # `next` takes the state as its default, which is never reached.
    return Workload(len(moves), lambda: play(functools.partial(next, iter(moves))))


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
