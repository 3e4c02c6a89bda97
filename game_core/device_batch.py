"""A batch whose games are stepped on a GPU."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from game_core.batch import Batch, Turn
from game_core.errors import InputError, check_integers, unknown
from game_core.game import CHEATING, Game
from game_core.kernels.bits import as_int
from game_core.kernels.devices import HOST, Device, has_cuda_extra, runs_on_gpu
from game_core.kernels.per_game import per_game
from game_core.layout import Layout
from game_core.types import Array, Bools, Ints


def device_named(name: str) -> Device:
    """`cpu`, or `cuda` for the process's current GPU."""
    match str(name).lower():
        case "cpu":
            return HOST
        case "cuda" if has_cuda_extra():
            from game_core.kernels.cuda import Cuda

            return Cuda()
        case "cuda":
            raise InputError("device: games on a GPU need numba-cuda, from hanalab's `cuda` extra")
    raise unknown("device", name, ("cpu", "cuda"))


def why_not_on_gpu(game: Game, encoding: str) -> str | None:
    """Which of the two, if any, has code that only the host can run."""
    if not runs_on_gpu(game):
        return f"the game {game.name!r}"
    return None if game.encodes_on_gpu(encoding) else f"the encoding {encoding!r}"


class DeviceBatch:
    """The games of a `Batch`, with the arrays of `turn` and `states` on a device.

    Stepping, dealing again and observing stay there. What is rare, such as `reset` and `snapshot`,
    goes through a batch on the host. Unlike that, it is for one thread at a time.

    Args:
        options: Those of `Batch`.

    Attributes:
        illegal_moves: For each game, how many actions `advance` has had to replace.
    """

    def __init__(
        self, game: Game, size: int, device: Device, *, encoding: str | None = None, **options: Any
    ) -> None:
        self.encoding = next(iter(game.layouts)) if encoding is None else encoding
        self._require_kernels(game, self.encoding)
        self._host = host = Batch(game, size, encoding=CHEATING, **options)
        self.game, self.size, self.device = game, host.size, device
        self.autoreset, self.first = host.autoreset, host.first
        self.spawn_streams, self.require_deal = host.spawn_streams, host.require_deal

        shown = vars(host.turn) | {"observation": game.new_observations(self.size, self.encoding)}
        self.turn = Turn(**{name: device.copy_of(array) for name, array in shown.items()})
        self.states = device.copy_of(host.states)
        self.finished = device.copy_of(host.states) if self.autoreset else self.states
        self._deal_streams = device.copy_of(host.variables()["dealers"])
        self._legal = device.copy_of(host.turn.action_mask)  # Callers cannot edit this copy.
        self._given, self._moves, self._refused, self.illegal_moves = (
            device.copy_of(np.zeros(self.size, np.int64)) for _ in range(4)
        )

    def __len__(self) -> int:
        return self.size

    @property
    def layout(self) -> Layout:
        """The named slices of `Turn.observation`."""
        return self.game.layout(self.encoding)

    def reset(self, *, seed: int | None = None, decks: ArrayLike | None = None) -> Turn:
        """Deal every game anew, as `Batch.reset` does."""
        self._download().reset(seed=seed, decks=decks)
        return self._upload()

    def step(self, actions: Any) -> Turn:
        """Make one move in each game. If any is illegal, raise, and make none.

        The actions may be on the device or on the host. It waits for the device before and after,
        so the caller may use any stream.
        """
        self.require_deal()
        if hasattr(actions, "__cuda_array_interface__"):
            moves = self._borrowed(actions)
        else:
            moves = self._given
            self.device.write(moves, check_integers("actions", actions, (self.size,)))
        self.device.synchronize()
        _make_legal(self.states, self._legal, moves, self._moves, self._refused)
        if self.device.read(self._refused).any():
            self.device.write(self._refused, np.zeros(self.size, np.int64))
            self._download().show()
            self._host.step(self.device.read(moves))  # It raises, and says why.
        self._make_moves()
        self.device.synchronize()
        return self.turn

    def advance(self, actions: Any) -> Turn:
        """`step` with actions on the device, which it never waits for: a CUDA graph can hold it.

        It cannot raise, so a game's first legal move replaces an illegal one: see `illegal_moves`.
        """
        self.require_deal()
        _make_legal(
            self.states, self._legal, self._borrowed(actions), self._moves, self.illegal_moves
        )
        return self._make_moves()

    def _make_moves(self) -> Turn:
        self.game.step(self.states, self._moves, self.turn.reward)
        _report(self.states, self.turn.done, self.turn.score)
        if self.autoreset:
            self.game.redeal(self.states, self.turn.done, self.finished, self._deal_streams)
        self.show()
        return self.turn

    def show(self) -> None:
        """Bring the seats, masks and observations of `turn` up to date with `states`."""
        self.game.legal(self.states, self._legal)
        _show(self.states, self._legal, self.turn.seat, self.turn.action_mask)
        self.game.encode(self.states, self.turn.seat, self.encoding, self.turn.observation)

    def observe(self, seat: ArrayLike | None = None, encoding: str | None = None) -> Array:
        """A fresh array on the device of what any seat sees, in any flat encoding."""
        self.require_deal()
        self._require_kernels(self.game, encoding := encoding or self.encoding)
        seats = self.turn.seat
        if seat is not None:
            seats = self.device.copy_of(self._host.checked_seats(seat, self._host.states))
        out = self.device.copy_of(self.game.new_observations(self.size, encoding))
        self.game.encode(self.states, seats, encoding, out)
        self.device.synchronize()
        return out

    def privileged(self) -> Array:
        """`Batch.privileged`, in a fresh array on the device."""
        self.require_deal()
        shape = self.size, self.game.privileged_layout.size
        self.game.privileged(self.states, out := self.device.copy_of(np.zeros(shape, np.float32)))
        self.device.synchronize()
        return out

    def details(self) -> dict[str, Array]:
        """`Batch.details`, on the host."""
        return self._download().details()

    def snapshot(self) -> dict[str, Array]:
        """`Batch.snapshot`, on the host. A batch on any device can restore it."""
        return self._download().snapshot()

    def restore(self, snapshot: Mapping[str, Array], *, trusted: bool = True) -> Turn:
        """Go back to a snapshot, as `Batch.restore` does."""
        self._host.restore(snapshot, trusted=trusted)
        return self._upload()

    @staticmethod
    def _require_kernels(game: Game, encoding: str) -> None:
        if part := why_not_on_gpu(game, encoding):
            raise InputError(f"device: {part} runs only on the CPU")

    def _borrowed(self, actions: Any) -> Array:
        own = getattr(actions, "device", None) is self.device
        moves = actions if own else self.device.borrow(actions)
        if moves.shape != (self.size,) or moves.dtype.kind not in "iu":
            found = f"{moves.dtype} of shape {moves.shape}"
            raise InputError(f"actions must be {self.size} integers, not {found}")
        return moves

    def _twins(self) -> list[tuple[Array, Array]]:
        """Each array that changes as the games go on, with its twin on the host."""
        turn, twins = self.turn, self._host.variables()
        own = {"finished": self.finished, "states": self.states, "dealers": self._deal_streams}
        own |= {"rewards": turn.reward, "dones": turn.done, "scores": turn.score}
        return [(array, twins[name]) for name, array in own.items()]

    def _download(self) -> Batch:
        for array, twin in self._twins():
            self._host.device.write(twin, self.device.read(array))
        return self._host

    def _upload(self) -> Turn:
        for array, twin in self._twins():
            self.device.write(array, twin)
        self.show()
        self.device.synchronize()
        return self.turn


@per_game
def _make_legal(
    i: int, states: Array, legal: Bools, actions: Ints, moves: Ints, illegal_moves: Ints
) -> None:
    action = as_int(actions[i])
    # A finished game ignores its action.
    if not (states[i].done or (0 <= action < legal.shape[1] and legal[i, action])):
        illegal_moves[i] += 1
        action = 0
        while action < legal.shape[1] - 1 and not legal[i, action]:
            action += 1
    moves[i] = action


@per_game
def _report(i: int, states: Array, done: Bools, score: Ints) -> None:
    done[i], score[i] = states[i].done, states[i].score


@per_game
def _show(i: int, states: Array, legal: Bools, seats: Ints, masks: Bools) -> None:
    seats[i] = states[i].seat
    for action in range(legal.shape[1]):
        masks[i, action] = legal[i, action]


@per_game
def copy_states(i: int, states: Array, copies: Array) -> None:
    copies[i] = states[i]


@per_game
def choose_states(i: int, where: Bools, chosen: Array, others: Array, out: Array) -> None:
    out[i] = chosen[i] if where[i] else others[i]
