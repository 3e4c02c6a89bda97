"""The kernels' forms for CUDA, without a GPU."""

import importlib
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import hanabi_env
import hanamikoji_env
from game_core import Batch, InputError
from game_core.device_batch import DeviceBatch, choose_states, copy_states
from game_core.errors import IllegalMoveError
from game_core.kernels.devices import HOST, has_cuda_extra
from game_core.streams import STREAM, pick_for_movers, shuffle_each
from tests.cuda.launches import GAMES, PretendedGpu, play, play_all

ROOT = Path(__file__).parents[2]


def test_the_plain_forms_write_the_bytes_of_the_tuned_ones(tmp_path):
    command = [sys.executable, "-m", "tests.cuda.launches", tmp_path / "plain.npz"]
    subprocess.run(command, check=True, cwd=ROOT)
    plain, tuned = np.load(tmp_path / "plain.npz"), play_all(HOST)
    assert set(plain) == set(tuned)
    for name, array in tuned.items():
        assert plain[name].tobytes() == array.tobytes(), name
    assert all(tuned[f"{i} done"].any() for i in range(len(GAMES)))


@pytest.mark.parametrize("autoreset", [False, True])
@pytest.mark.parametrize("game", [GAMES[1], GAMES[-2]], ids=str)
def test_a_batch_on_a_device_plays_the_games_of_one_on_the_host(game, autoreset):
    options, gpu = {"seed": 5, "first": 3, "autoreset": autoreset}, PretendedGpu()
    ours, theirs = DeviceBatch(game, 6, gpu, **options), Batch(game, 6, **options)
    turns, noise = (ours.reset(), theirs.reset()), np.random.default_rng(0)
    for step in range(90):
        actions = (turns[1].action_mask * noise.random(turns[1].action_mask.shape)).argmax(1)
        ours.step(actions)
        theirs.step(actions)
        for name, array in vars(turns[1]).items():
            np.testing.assert_array_equal(gpu.read(getattr(turns[0], name)), array)
        np.testing.assert_equal(ours.details(), theirs.details())
        if step == 20:
            mine, other = ours.snapshot(), theirs.snapshot()
            ours.reset(seed=9)
            ours.restore(other)
            theirs.restore(mine, trusted=False)


def test_an_illegal_move_is_refused_and_none_is_made():
    games = DeviceBatch(GAMES[0], 3, gpu := PretendedGpu())
    games.reset()
    with pytest.raises(IllegalMoveError, match="game 1: action 99 is out of range"):
        games.step([5, 99, 5])
    assert not gpu.read(games.states)["turn"].any()
    with pytest.raises(InputError, match="actions must be 3 integers, not float64"):
        games.advance(np.zeros(3))


def test_what_only_the_host_can_run_is_refused():
    with pytest.raises(InputError, match="the encoding 'view' runs only on the CPU"):
        DeviceBatch(GAMES[0], 3, PretendedGpu(), encoding="view")
    with pytest.raises(InputError, match="the game 'hanabi' runs only on the CPU"):
        DeviceBatch(type("Variant", (hanabi_env.Hanabi,), {}).create(), 3, PretendedGpu())
    with pytest.raises(InputError, match="unknown device 'cdua'; did you mean 'cuda'"):
        hanamikoji_env.batch(3, device="cdua")


class Listener(PretendedGpu):
    """It runs no kernel, which spares compiling them for the CPU. Every move is legal to it."""

    def launch(self, kernel, *arguments):
        self.launches.append((kernel, [getattr(x, "array", x) for x in arguments]))

    def read(self, array):
        return np.zeros(array.shape, array.dtype)


@pytest.mark.skipif(not has_cuda_extra(), reason="it needs the `cuda` extra")
def test_every_kernel_assembles_for_an_old_and_a_new_gpu(monkeypatch):
    from cuda.bindings import nvjitlink
    from numba import cuda
    from numba.cuda.typing.typeof import typeof

    from game_core.kernels.cuda import thread_of

    gpu = Listener()
    for game in GAMES[0], GAMES[-1]:
        play(game, gpu, size=2, steps=2)
    launches = {(kernel, typeof(tuple(arguments))) for kernel, arguments in gpu.launches}
    launches |= {(kernel, typeof(arguments)) for kernel, arguments in _other_launches()}
    assert {kernel for kernel, _ in launches} == set(_every_kernel())

    device = SimpleNamespace(compute_capability=(7, 5))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    for kernel, signature in launches:
        for major, minor in (7, 5), (12, 0):
            ptx, _ = cuda.compile_ptx(thread_of(kernel), (signature,), cc=(major, minor))
            assert "inline asm" not in ptx, kernel.body
            linker = nvjitlink.create(1, [f"-arch=sm_{major}{minor}"])
            nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx.encode(), len(ptx), "kernel")
            nvjitlink.complete(linker)
            assert nvjitlink.get_linked_cubin_size(linker) > 0
            nvjitlink.destroy(linker)


def _every_kernel():
    """All that the source marks with `@per_game`."""
    for package in "game_core", "hanabi_env", "hanamikoji_env", "agents":
        for file in (ROOT / package).rglob("*.py"):
            for name in re.findall(r"^@per_game.*\ndef (\w+)", file.read_text("utf-8"), re.M):
                module = ".".join(file.relative_to(ROOT).with_suffix("").parts)
                yield vars(importlib.import_module(module))[name]


def _other_launches():
    """Those of training, and those of dealing that a `DeviceBatch` leaves to the host."""
    flags, integers, streams = np.zeros(1, bool), np.zeros(1, np.int64), np.zeros(1, STREAM)
    for game, rules in (GAMES[0], hanabi_env.rules), (GAMES[-1], hanamikoji_env.rules):
        states = np.zeros(1, game.state_dtype)
        yield rules.deal, (states, game.tables, flags)
        yield rules.deal_from, (states, game.tables, flags, np.zeros((1, 1), np.int8))
        yield copy_states, (states, states)
        yield choose_states, (flags, states, states, states)
    yield shuffle_each, (integers[None, None], flags, streams)
    weights = np.zeros((1, 1), np.float32)
    yield pick_for_movers, (weights, integers[None], integers, streams[None], integers)
