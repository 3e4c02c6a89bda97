"""Every kernel that a GPU runs, found by playing on a device that is really the host.

`python -m tests.cuda.launches FILE` writes what the kernels' plain forms make of `GAMES`.
"""

import sys

import numpy as np

import hanabi_env
import hanamikoji_env
from game_core import streams
from game_core.device_batch import DeviceBatch
from game_core.kernels import features, rows, vectors
from game_core.kernels.devices import HOST, Device

GAMES = [
    hanabi_env.Hanabi.create(**rules)
    for rules in [
        {"players": 2, "scoring": "lenient"},
        {"players": 6, "extra_suit": "rainbow", "empty_hints": True, "random_start_player": True},
        {"players": 3, "extra_suit": "black", "ending": "all_or_nothing", "token_on": "any_play"},
        {"preset": "small", "observation_type": "minimal", "discard_at_max_tokens": True},
        {"players": 5, "observation_type": "seer", "scoring": "perfect"},
    ]
] + [hanamikoji_env.Hanamikoji.create(**rules) for rules in [{}, {"preset": "tiny"}]]


class Boxed:
    """An array that numpy code cannot use, as one on a GPU is."""

    def __init__(self, device, array):
        self.device, self.array, self.shape, self.dtype = device, array, array.shape, array.dtype

    def __len__(self):
        return len(self.array)


class PretendedGpu(Device):
    """It notes each launch.

    With `backwards` it runs the last game first, so that a spill into the next row shows.
    """

    def __init__(self, backwards=False):
        self.launches, self._backwards = [], backwards

    def copy_of(self, array):
        return Boxed(self, HOST.read(array))

    def borrow(self, foreign):
        return Boxed(self, np.asarray(foreign))

    def read(self, array):
        return HOST.read(array.array)

    def write(self, array, values):
        HOST.write(array.array, values)

    def launch(self, kernel, *arguments):
        arguments = [x if isinstance(x, np.void) else x.array for x in arguments]
        self.launches.append((kernel, arguments))
        size = len(arguments[0])
        for part in (
            [slice(i, i + 1) for i in range(size)][::-1] if self._backwards else [slice(size)]
        ):
            kernel(*(x if isinstance(x, np.void) else x[part] for x in arguments))


def play(game, device, size=8, steps=120):
    """All that the kernels write in some games, by name, with time as the first axis."""
    games, noise, seen = DeviceBatch(game, size, device, seed=1), np.random.default_rng(0), {}
    sources = device.copy_of(games.spawn_streams(streams.Use.EXPLORATION))
    actions = device.copy_of(np.zeros(size, np.int64))
    details = device.copy_of(np.zeros((size, len(game.detail_types)), np.float32))
    turn = games.reset()
    for step in range(steps):
        wishes = device.read(turn.action_mask) * noise.random(turn.action_mask.shape, np.float32)
        if "play" in game.actions:  # Half of the games then run to the end of the deck.
            wishes[size // 2 :, game.actions["play"]] *= 0.02
        streams.pick_each(device.copy_of(wishes), sources, actions)
        games.step(device.read(actions)) if step % 2 else games.advance(actions)
        game.write_details(games.finished, details)
        arrays = vars(turn) | {name: games.observe(step % 2, name) for name in game.encodings}
        arrays |= {"privileged": games.privileged(), "details": details}
        for name, array in arrays.items():
            seen.setdefault(name, []).append(device.read(array))
        for name, array in {"states": games.states, "finished": games.finished}.items():
            seen.setdefault(name, []).append(device.read(array).view(np.uint8))
    return {name: np.stack(arrays) for name, arrays in seen.items()}


def play_all(device):
    return {
        f"{i} {name}": x for i, game in enumerate(GAMES) for name, x in play(game, device).items()
    }


if __name__ == "__main__":
    for module in features, rows, vectors:
        for function in vars(module).values():
            if forms := getattr(function, "forms", None):
                forms["cpu"] = forms["cuda"]
    np.savez(sys.argv[1], **play_all(PretendedGpu(backwards=True)))
