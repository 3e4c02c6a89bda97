"""Gymnasium's vector interface, straight on a batch."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from game_core.adapters.base import Adapter, IllegalReward, box, render_metadata, reset_option
from game_core.adapters.partners import MAX_DEALS, Company, Partners, no_turn, require_callers_turn
from game_core.batch import Batch
from game_core.errors import InputError, unknown
from game_core.game import CHEATING, Game
from game_core.streams import Use, sample
from game_core.table import VACANT
from game_core.types import Array, Bools, Floats, Ints

_MODES = {"same_step": AutoresetMode.SAME_STEP, "next_step": AutoresetMode.NEXT_STEP}


class _Endings(NamedTuple):
    """The episodes that end in one step. The other arrays mean something only where `done`."""

    done: Bools
    observation: Array
    rewards: Floats
    score: Ints
    seat: Ints


class VectorEnv(Adapter, gymnasium.vector.VectorEnv[Array, Array, Array]):
    """Many games, like as many `GymEnv`s. A partner chooses its moves in all of them at once.

    Args:
        autoreset_mode: With `SAME_STEP`, a finished game is dealt again in the same step, and
            `final_obs` and `final_info` keep its end. With `NEXT_STEP`, the step shows the end,
            and the next one ignores the game's action and shows the new deal.

    See `GymEnv`, `Batch` and `Adapter` for the other arguments.
    """

    autoreset_mode = AutoresetMode.SAME_STEP  # TorchRL looks here, and Gymnasium in `metadata`.

    def __init__(
        self,
        game: Game,
        num_envs: int,
        *,
        partners: Partners = None,
        seat: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        encoding: str | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        illegal_reward: IllegalReward = "forfeit",
    ) -> None:
        games = Batch(game, num_envs, encoding=encoding, seed=None, threads=threads)
        super().__init__(games, render_mode, illegal_reward)
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = render_metadata() | {"autoreset_mode": self.autoreset_mode}
        self.num_envs = games.size
        self.single_observation_space = box(games.layout)
        self.single_action_space = gymnasium.spaces.Discrete(game.actions.size)
        self.observation_space = batch_space(self.single_observation_space, games.size)
        self.action_space = batch_space(self.single_action_space, games.size)
        self._company = Company(partners, seat, game.players)
        self._follow_seed()
        self._seats = np.zeros(games.size, np.int64)
        self._unpaid = np.zeros_like(games.turn.reward)
        # The batch always deals at once. Under NEXT_STEP, these games have yet to show that deal.
        self._resetting = np.zeros(games.size, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal every game anew, as `Batch.reset` does; `options["decks"]` gives the cards."""
        if isinstance(options, dict) and "reset_mask" in options:
            raise InputError("reset_mask is not supported: finished games are dealt again unasked")
        decks = reset_option(options, "decks")
        turn = self.games.reset(seed=seed, decks=decks)
        if seed is not None:
            gymnasium.vector.VectorEnv.reset(self, seed=int(seed))
            self._follow_seed()
        self._unpaid[:] = self._resetting[:] = False
        if self._table is not None:
            self._table.forget()
            self._seat_caller(np.arange(self.num_envs))
            endings = self._new_endings()
            endings.done[:] = True  # As in `step`, this marks the games that the caller awaits.
            if (redeals := self._let_partners_play(endings)).any() and decks is not None:
                raise InputError(f"deck {redeals.argmax()} ended before the caller had a turn")
        self._show_if_watched()
        return turn.observation.copy(), self._info(np.zeros_like(self._unpaid))

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        self.games.require_deal()
        require_callers_turn(self._table)
        turn, endings = self.games.turn, self._new_endings()
        movers, playing = turn.seat.copy(), ~self._resetting
        self._move(actions, None if playing.all() else playing)
        self._account(endings)
        self._let_partners_play(endings, playing)
        done = endings.done
        # What partners earn before the caller's first move is paid with that move.
        paid = np.where((playing & ~done)[:, None], self._unpaid, np.float32(0))
        self._unpaid -= paid
        rewards = (paid + endings.rewards)[np.arange(self.num_envs), movers]
        observations, info = turn.observation.copy(), self._info(paid)
        if self.autoreset_mode is AutoresetMode.NEXT_STEP:
            self._show_in_place(endings, observations, info)
        elif done.any():
            info |= _final_entries(endings)
        self._show_if_watched()
        return observations, rewards, done, np.zeros_like(done), info

    def action_masks(self) -> Bools:
        """The legal moves, [games, actions]. Where the action will be ignored, any will do."""
        self.games.require_deal()
        masks = self.games.turn.action_mask.copy()
        masks[self._resetting] = True
        return masks

    def render(self) -> Any:
        frames = tuple(self._render(index) for index in range(self.num_envs))
        return None if frames[0] is None else frames

    def _follow_seed(self) -> None:
        self._table = self._company.new_table(self.games)
        # The table's streams are those up to the last seat's.
        self._seat_streams = self.games.spawn_streams(Use.POLICIES, self.game.players)

    def _seat_caller(self, rows: Ints) -> None:
        assert self._table is not None
        if self._company.seat is None:
            streams = self._seat_streams[rows]
            self._seats[rows] = sample(np.ones((len(rows), self.game.players), np.float32), streams)
            self._seat_streams[rows] = streams
        else:
            self._seats[rows] = self._company.seat
        self._table.seating[rows] = self._company.seating(self._seats[rows])

    def _let_partners_play(self, endings: _Endings, moved: Bools | None = None) -> Ints:
        """Play on until the caller is to move everywhere. Count the deals that ended without it."""
        redeals = np.zeros(self.num_envs, np.int64)
        while self._table is not None:
            actions = self._table.choose(moved)
            if not (moved := actions != VACANT).any():
                break
            redeals += self.games.step(actions, moved).done & endings.done
            self._account(endings)
            if redeals.max() >= MAX_DEALS:
                raise no_turn(self._seats[redeals.argmax()])
        return redeals

    def _new_endings(self) -> _Endings:
        turn = self.games.turn
        return _Endings(
            done=np.zeros_like(turn.done),
            observation=np.empty_like(turn.observation),
            rewards=np.zeros_like(turn.reward),
            score=np.zeros_like(turn.score),
            seat=np.zeros_like(turn.seat),
        )

    def _account(self, endings: _Endings) -> None:
        """Collect the rewards of the batch's last move, and note the episodes that it ended."""
        games, turn = self.games, self.games.turn
        self._unpaid += turn.reward
        if len(rows := np.flatnonzero(turn.done & ~endings.done)):
            if self._table is None:
                seats = games.observe(None, CHEATING, games=rows, finished=True)["seat"]
            else:
                seats = self._seats[rows]
                self._seat_caller(rows)
            endings.done[rows], endings.seat[rows] = True, seats
            endings.observation[rows] = games.observe(seats, games=rows, finished=True)
            endings.rewards[rows], endings.score[rows] = self._unpaid[rows], turn.score[rows]
        self._unpaid[turn.done] = 0

    def _info(self, rewards: Floats) -> dict[str, Any]:
        turn = self.games.turn
        entries = {
            "action_mask": turn.action_mask.astype(np.int8),
            "seat": turn.seat.copy(),
            "rewards": rewards,
            "score": self.games.states["score"].astype(np.int64),
        }
        return _marked(entries, np.ones_like(turn.done))

    def _show_in_place(self, endings: _Endings, observations: Array, info: dict[str, Any]) -> None:
        self._resetting[:] = endings.done
        rows = np.flatnonzero(endings.done)
        observations[rows] = endings.observation[rows]
        info["action_mask"][rows] = 1
        for key in ("rewards", "score", "seat"):
            info[key][rows] = getattr(endings, key)[rows]


def _final_entries(endings: _Endings) -> dict[str, Any]:
    rows = np.flatnonzero(endings.done)
    observations = np.full(len(endings.done), None, object)
    for row, seen in zip(rows, endings.observation[rows], strict=True):
        observations[row] = seen
    results = {"rewards": endings.rewards, "score": endings.score, "seat": endings.seat}
    entries = {"final_obs": observations, "final_info": _marked(results, endings.done)}
    return _marked(entries, endings.done)


def _marked(entries: dict[str, Any], where: Bools) -> dict[str, Any]:
    """Gymnasium pairs each entry of an info with `_entry`, which marks the games that have it."""
    return entries | {f"_{name}": where.copy() for name in entries}


def _checked_mode(given: AutoresetMode | str) -> AutoresetMode:
    for name, mode in _MODES.items():
        if given is mode or str(given).lower() in (name, mode.value.lower()):
            return mode
    raise unknown("autoreset_mode", given, _MODES)
