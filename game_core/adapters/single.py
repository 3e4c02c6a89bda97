"""Gymnasium's single-agent interface: one seat of a game, with policies in the others."""

from typing import Any

import gymnasium
import numpy as np

from game_core.adapters.base import (
    Adapter,
    IllegalReward,
    as_action,
    box,
    render_metadata,
    reset_option,
)
from game_core.adapters.partners import MAX_DEALS, Company, Partners, no_turn, require_callers_turn
from game_core.batch import Batch
from game_core.errors import InputError
from game_core.game import Game
from game_core.table import VACANT
from game_core.types import Array, Bools


class GymEnv(Adapter, gymnasium.Env[Array, np.int64]):
    """One game. A step is the caller's move and the partners' moves up to its next one.

    Args:
        game: The rules.
        partners: One policy for all other seats, or one for each, in turn order after the caller.
            With None the caller plays every seat, and a step's reward is that of its mover.
        seat: The caller's seat among partners; with None, a random one in each game.
        illegal_reward: Not None by default, since Gymnasium's tools take unmasked actions. See
            `Adapter`, also for the other arguments.
    """

    def __init__(
        self,
        game: Game,
        *,
        partners: Partners = None,
        seat: int | None = None,
        encoding: str | None = None,
        render_mode: str | None = None,
        illegal_reward: IllegalReward = "forfeit",
    ) -> None:
        games = Batch(game, 1, encoding=encoding, seed=None, autoreset=False)
        super().__init__(games, render_mode, illegal_reward)
        self.metadata = render_metadata()
        self.observation_space = box(games.layout)
        self.action_space = gymnasium.spaces.Discrete(game.actions.size)
        self._company = Company(partners, seat, game.players)
        self._table = self._company.new_table(games)
        self._pending_rewards = np.zeros(game.players, np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal the next game, or the first of `seed`, or `options["deck"]`, top card first.

        An episode must have a step, so a game that ends before the caller's turn is dealt again.
        """
        deck = reset_option(options, "deck")
        decks = None if deck is None else [deck]
        self.games.reset(seed=seed, decks=decks)
        if seed is not None:
            gymnasium.Env.reset(self, seed=int(seed))
            self._table = self._company.new_table(self.games)
        seat = self._draw_seat()
        for _ in range(MAX_DEALS):
            self._open_game(seat)
            if not self.games.turn.done.item():
                return self._observe(seat, np.zeros_like(self._pending_rewards))
            self.games.reset(decks=decks)
        raise no_turn(seat)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self.games.require_deal()
        turn = self.games.turn
        if turn.done.item():
            raise InputError("the game is over: call reset()")
        require_callers_turn(self._table)
        seat = turn.seat.item()
        self._play(as_action(action))
        self._let_partners_play()
        rewards, self._pending_rewards = self._pending_rewards, np.zeros_like(self._pending_rewards)
        observation, info = self._observe(seat, rewards)
        return observation, rewards.item(seat), turn.done.item(), False, info

    def action_masks(self) -> Bools:
        """The legal moves, under the name that MaskablePPO looks for."""
        self.games.require_deal()
        return self.games.turn.action_mask[0].copy()

    def render(self) -> Any:
        return self._render(0)

    def _draw_seat(self) -> int:
        if self._company.seat is None:
            return int(self.np_random.integers(self.game.players))
        return self._company.seat

    def _open_game(self, seat: int) -> None:
        self._pending_rewards[:] = 0  # What the partners earn before the first step comes with it.
        self._show_if_watched()
        if self._table is not None:
            self._table.seating[:] = self._company.seating(np.array([seat]))
            self._table.forget()
            self._let_partners_play()

    def _play(self, action: int) -> None:
        self._pending_rewards += self._move([action]).reward[0]
        self._show_if_watched()

    def _let_partners_play(self) -> None:
        while self._table is not None and (action := self._table.choose().item()) != VACANT:
            self._play(action)

    def _observe(self, own_seat: int, rewards: Array) -> tuple[Array, dict[str, Any]]:
        turn = self.games.turn
        seat = own_seat if self._company.policies else turn.seat.item()
        info = {
            "action_mask": turn.action_mask[0].astype(np.int8),
            "seat": seat,
            "rewards": rewards,
            "score": turn.score.item(),
        }
        to_move = seat == turn.seat.item()
        return turn.observation[0].copy() if to_move else self.games.observe(seat)[0], info
