"""Gymnasium's vector interface, straight on a batch."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from game_core.adapters.base import Adapter, IllegalReward, box, render_metadata, reset_option
from game_core.adapters.partners import MAX_DEALS, Company, Partners, no_turn, require_callers_turn
from game_core.batch import Batch
from game_core.errors import InputError, check_flags, check_integer, unknown
from game_core.game import CHEATING, Game
from game_core.streams import MAX_SEED, Purpose, Use, sample, spawn
from game_core.table import VACANT
from game_core.types import Array, Bools, Floats, Ints

_MODES = {mode.name.lower(): mode for mode in AutoresetMode}

Seeds = int | Sequence[int | None] | None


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
        autoreset_mode: With `NEXT_STEP`, a step shows a game's end, and the next one ignores the
            game's action and shows the new deal. With `SAME_STEP`, a finished game is dealt again
            in the same step, and `final_obs` and `final_info` keep its end. With `DISABLED`, the
            caller resets it by `options["reset_mask"]`.

    See `GymEnv`, `Batch` and `Adapter` for the other arguments.
    """

    autoreset_mode = AutoresetMode.NEXT_STEP  # TorchRL looks here, and Gymnasium in `metadata`.

    def __init__(
        self,
        game: Game,
        num_envs: int,
        *,
        partners: Partners = None,
        seat: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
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
        self._pending_rewards = np.zeros_like(games.turn.reward)
        # The batch always deals at once. Unless under SAME_STEP, these games still show their end.
        self._shown = self._new_endings()
        self._is_dealt = False

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal the games anew: all of them, or those that `options["reset_mask"]` marks.

        One `seed` acts as in `Batch.reset`. With a seed for each, a game is dealt as a `GymEnv`'s
        would be. `options["decks"]` gives the cards of all games.
        """
        decks = reset_option(options, "decks", "reset_mask")
        if (mask := (options or {}).get("reset_mask")) is None:
            where = np.ones(self.num_envs, np.bool_)
            fresh = self._deal_all(seed, decks)
        elif decks is None:
            where = check_flags("reset_mask", mask, (self.num_envs,))
            fresh = self._deal_some(where, seed)
        else:
            raise InputError("decks are for a reset of all games, without reset_mask")
        self._pending_rewards[fresh] = self._shown.done[where] = False
        if self._table is not None:
            self._table.forget(fresh)
            self._seat_caller(np.flatnonzero(fresh))
            endings = self._new_endings()
            endings.done[:] = True  # As in `step`, this marks the games that the caller awaits.
            if (redeals := self._let_partners_play(endings, fresh)).any() and decks is not None:
                raise InputError(f"deck {redeals.argmax()} ended before the caller had a turn")
        self._show_if_watched()
        observations, info = self._observe(np.zeros_like(self._pending_rewards))
        return observations, _marked(info, where)

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        self.games.require_deal()
        require_callers_turn(self._table)
        turn, endings = self.games.turn, self._new_endings()
        movers, playing = turn.seat.copy(), ~self._shown.done
        if self.autoreset_mode is AutoresetMode.DISABLED and not playing.all():
            raise InputError(f"game {playing.argmin()} is over: call reset() with a reset_mask")
        self._move(actions, None if playing.all() else playing)
        self._account(endings)
        self._let_partners_play(endings, playing)
        done = endings.done
        # What partners earn before the caller's first move comes with that move.
        released = np.where((playing & ~done)[:, None], self._pending_rewards, np.float32(0))
        self._pending_rewards -= released
        rewards = (released + endings.rewards)[np.arange(self.num_envs), movers]
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._shown = endings._replace(done=done.copy())
        observations, info = self._observe(released)
        info = _marked(info, np.ones_like(done))
        if self.autoreset_mode is AutoresetMode.SAME_STEP and done.any():
            info |= _final_entries(endings)
        self._show_if_watched()
        return observations, rewards, done, np.zeros_like(done), info

    def action_masks(self) -> Bools:
        """The legal moves, [games, actions]. Where the action will be ignored, any will do."""
        self.games.require_deal()
        masks = self.games.turn.action_mask.copy()
        masks[self._shown.done] = True
        return masks

    def render(self) -> Any:
        frames = tuple(self._render(index) for index in range(self.num_envs))
        return None if frames[0] is None else frames

    def _deal_all(self, seed: Seeds, decks: ArrayLike | None) -> Bools:
        everyone = np.ones(self.num_envs, np.bool_)
        if isinstance(seed, list | tuple | range | np.ndarray):
            seeds = self._checked_seeds(seed)
            if not self._is_dealt:
                self.games.reset()  # Only then has it a snapshot.
            self._reseed(seeds, everyone)
            self.games.reset(decks=decks)
        else:
            self.games.reset(seed=cast(int | None, seed), decks=decks)
            if seed is not None:
                gymnasium.vector.VectorEnv.reset(self, seed=int(cast(int, seed)))
                self._follow_seed()
        self._is_dealt = True
        return everyone

    def _deal_some(self, where: Bools, seed: Seeds) -> Bools:
        """Return the games that it has dealt. One that has ended has its next deal already."""
        self.games.require_deal()
        require_callers_turn(self._table)
        fresh = where & ~self._shown.done
        if seed is not None:
            fresh |= self._reseed(self._checked_seeds(seed), where)
        # A batch deals again wherever a step finds a game over.
        self.games.states["done"] |= fresh
        self.games.step(np.zeros(self.num_envs, np.int64), fresh)
        return fresh

    def _checked_seeds(self, seed: Seeds) -> dict[int, tuple[int, int]]:
        """For each game that gets a seed: that seed, and the game's number under it."""
        if not isinstance(seed, list | tuple | range | np.ndarray):
            shared = check_integer("seed", seed, 0, MAX_SEED)
            return {row: (shared, row) for row in range(self.num_envs)}
        if len(seed) != self.num_envs:
            raise InputError(f"{self.num_envs} games need as many seeds, not {len(seed)}")
        given = {row: own for row, own in enumerate(seed) if own is not None}
        return {row: (check_integer("seed", own, 0, MAX_SEED), 0) for row, own in given.items()}

    def _reseed(self, seeds: dict[int, tuple[int, int]], where: Bools) -> Bools:
        """Restart the random streams of the games `where` that have a seed, and return those."""
        snapshot, players = self.games.snapshot(), self.game.players
        seeded = where & np.isin(np.arange(self.num_envs), list(seeds))
        for row in np.flatnonzero(seeded).tolist():
            seed, number = seeds[row]
            paths = [(Use.DEALS,), *((Use.POLICIES, seat) for seat in range(players + 1))]
            own = np.concatenate([spawn(1, seed, Purpose.PLAY, *x, first=number) for x in paths])
            snapshot["dealers"][row], self._seat_streams[row] = own[0], own[-1]
            if self._table is not None:
                self._table.streams[row] = own[1:-1]
        self.games.restore(snapshot)
        return seeded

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
        self._pending_rewards += turn.reward
        if len(rows := np.flatnonzero(turn.done & ~endings.done)):
            if self._table is None:
                seats = games.observe(None, CHEATING, games=rows, finished=True)["seat"]
            else:
                seats = self._seats[rows]
                self._seat_caller(rows)
            endings.done[rows], endings.seat[rows] = True, seats
            endings.observation[rows] = games.observe(seats, games=rows, finished=True)
            endings.rewards[rows], endings.score[rows] = (
                self._pending_rewards[rows],
                turn.score[rows],
            )
        self._pending_rewards[turn.done] = 0

    def _observe(self, rewards: Floats) -> tuple[Array, dict[str, Any]]:
        """The observations and the entries of the info, with the ends that are still shown."""
        turn, rows = self.games.turn, np.flatnonzero(self._shown.done)
        observations = turn.observation.copy()
        info: dict[str, Any] = {
            "action_mask": turn.action_mask.astype(np.int8),
            "seat": turn.seat.copy(),
            "rewards": rewards,
            "score": self.games.states["score"].astype(np.int64),
        }
        observations[rows] = self._shown.observation[rows]
        info["action_mask"][rows] = 1
        for key in ("rewards", "score", "seat"):
            info[key][rows] = getattr(self._shown, key)[rows]
        return observations, info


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
