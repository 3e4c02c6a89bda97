"""`hanalab.text_env`"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pydantic

from agents.loading import Agent
from agents.outside import prompts
from agents.outside.base import default_move, require_legal
from agents.outside.options import MAX_RETRIES
from agents.outside.replies import ReplyReader
from agents.registry import DEFAULT_GAME, make_game
from agents.search.values import MoveValues
from experiments.analysis.teams import Agents, Rules, Team, with_players
from experiments.api.move_values import move_values
from game_core.batch import Batch
from game_core.errors import IllegalMoveError, InputError, check_integer
from game_core.game import CHEATING, VIEW
from game_core.policy import Policy
from game_core.sessions import session_policy_in
from game_core.settings import Settings
from game_core.streams import Purpose
from game_core.table import VACANT, Table
from game_core.types import Array, Bools, Floats, Ints

REFUSED = -1
"""In place of an action id, a reply that names no legal move."""

Illegal = Literal["forfeit", "retry", "default", "stop"]


class _ReplyRule(Settings):
    illegal: Illegal
    retries: int = pydantic.Field(ge=0, le=MAX_RETRIES)
    illegal_reward: float


@dataclass(frozen=True, eq=False)
class TextTurn:
    """Where each game stands. Later steps do not change it.

    Attributes:
        prompts: What to ask the mover of each game; empty once the game is over.
        action_mask: Its legal moves, [games, actions].
        seat: Its seat, [games].
        reward: What the seat of the last reply has earned in that step, [games]. The first step
            also pays what partners have earned before it.
        done: Whether the game is over, [games]. It stays so until `reset`.
        illegal: Whether the last reply named no legal move, [games].
        failed: Whether a partner with `on_error=skip` has failed, which ends the game, [games].
        score: The result where `done`, and elsewhere the score so far, [games]. It is the caller's,
            or without partners seat 0's.
    """

    prompts: list[str]
    action_mask: Bools
    seat: Ints
    reward: Floats
    done: Bools
    illegal: Bools
    failed: Bools
    score: Floats


class TextEnv:
    """Games as prompts and replies. `hanalab.text_env` makes one.

    Attributes:
        game: The rules.
        games: The batch underneath, for analysis. Stepping it directly bypasses the environment.
    """

    def __init__(
        self, games: Batch, partners: Sequence[Policy], seats: Ints, rule: _ReplyRule
    ) -> None:
        self.game, self.games = games.game, games
        self._seats, self._rule, self._reader = seats, rule, ReplyReader(games.game)
        self._partners = list({id(policy): policy for policy in partners}.values())
        order = np.full(self.game.players, VACANT)
        order[1 : 1 + len(partners)] = [self._partners.index(policy) for policy in partners]
        self._seating = order[np.arange(self.game.players) - seats[:, None]]
        self._table = self._new_table()
        self._earned = np.zeros((games.size, self.game.players), np.float32)
        self._paid = self._earned.copy()
        self._complaints: dict[int, str] = {}
        self._strikes = np.zeros(games.size, np.int64)

    def __len__(self) -> int:
        return self.games.size

    def reset(self, *, seed: int | None = None) -> TextTurn:
        """Deal every game anew: its next deal, or with `seed` its first deal under that seed."""
        self.games.reset(seed=seed)
        if seed is not None:
            self._table = self._new_table()
        self._table.forget()
        self._earned[:] = self._paid[:] = self._strikes[:] = 0
        self._complaints = {}
        self._let_partners_play(np.ones(len(self), np.bool_))
        return self._turn(np.zeros(len(self), np.float32), np.zeros(len(self), np.bool_))

    def step(self, replies: Sequence[Any]) -> TextTurn:
        """Make the move of each reply, and the partners' moves up to the caller's next turn.

        Args:
            replies: A text or an action id for each game. Those of finished games are ignored.
        """
        actions, complaints = self._read(replies)
        games, rule, rows = self.games, self._rule, np.arange(len(self))
        if complaints and rule.illegal == "stop":
            row, complaint = next(iter(complaints.items()))
            raise IllegalMoveError(f"the reply in game {row} names no legal move: {complaint}")
        movers, illegal = games.turn.seat.copy(), np.isin(rows, [*complaints])
        self._strikes = (self._strikes + 1) * illegal
        again = illegal & (rule.illegal == "retry") & (self._strikes <= rule.retries)
        self._complaints = {row: text for row, text in complaints.items() if again[row]}
        for row in np.flatnonzero(illegal & ~again).tolist():
            if rule.illegal == "default":
                actions[row] = default_move(games.turn.action_mask[row])
            else:
                self._forfeit(row, movers[row])
        moving = ~again & ~games.turn.done
        self._earned += games.step(actions, moving).reward
        self._let_partners_play(moving)
        reward = (self._earned - self._paid)[rows, movers] + rule.illegal_reward * illegal
        self._paid[:] = self._earned
        return self._turn(reward.astype(np.float32), illegal)

    def read(self, replies: Sequence[Any]) -> Ints:
        """The action id that each reply names, or -1 if it is no legal move. Nothing is played."""
        return self._read(replies)[0]

    def move_values(
        self,
        agent: Agent | None = None,
        *,
        budget: int | None = None,
        seed: int = 0,
        errors: bool = False,
    ) -> Array | MoveValues:
        """`hanalab.move_values` of these games: [games, actions], with NaN for illegal moves alone.

        The default `agent` is the partner, if all partners are one bot or network that sees no
        hidden card.
        """
        if agent is None and len(self._partners) == 1:
            [partner] = self._partners
            if partner.encoding != CHEATING and not session_policy_in(partner):
                agent = partner
        return move_values(self.games, agent, budget=budget, seed=seed, errors=errors)

    def close(self) -> None:
        """End the partners' programs now, and not when the environment is dropped."""
        for guest in filter(None, map(session_policy_in, self._partners)):
            guest.close()

    def _new_table(self) -> Table:
        return Table(self.games, self._partners, self._seating, skip_failed=True)

    def _read(self, replies: Sequence[Any]) -> tuple[Ints, dict[int, str]]:
        """Each reply's action, and why any was refused."""
        games, turn = self.games, self.games.turn
        games.require_deal()
        is_list = isinstance(replies, list | tuple) or np.ndim(replies) == 1
        if not is_list or len(replies) != len(self):
            given = len(replies) if is_list else f"a {type(replies).__name__}"
            raise InputError(f"expected a list of {len(self)} replies, one a game, not {given}")
        actions, complaints = np.full(len(self), REFUSED), {}
        views = games.observe(encoding=VIEW)
        for row in np.flatnonzero(~turn.done).tolist():
            if self._seating[row, turn.seat[row]] != VACANT:
                raise InputError("a partner has failed to move: call reset()")
            try:
                action = self._reader.read(replies[row])
                actions[row] = require_legal(self.game, action, views[row], turn.action_mask[row])
            except InputError as error:
                complaints[row] = str(error)
        return actions, complaints

    def _forfeit(self, row: int, mover: int) -> None:
        """End a game as lost. A batch ignores the action of a game that is over."""
        lost = 0 if self.game.cooperative else 1 - 2 * (np.arange(self.game.players) == mover)
        self._earned[row] = lost
        self.games.states["done"][row], self.games.states["score"][row] = True, self._earned[row, 0]

    def _let_partners_play(self, moved: Bools) -> None:
        games, table = self.games, self._table
        while (moved := (actions := table.choose(moved)) != VACANT).any():
            self._earned += games.step(actions, moved).reward
        if (table.failed & ~games.turn.done).any():
            games.states["done"] |= table.failed
            games.step(actions, moved)  # Nobody moves, but the batch reports those ends.

    def _turn(self, reward: Floats, illegal: Bools) -> TextTurn:
        turn, views = self.games.turn, self.games.observe(encoding=VIEW)
        texts = [""] * len(self)
        for row in np.flatnonzero(~turn.done).tolist():
            legal = np.flatnonzero(turn.action_mask[row]).tolist()
            texts[row] = prompts.write(self.game, views[row], legal, self._complaints.get(row))
        return TextTurn(
            prompts=texts,
            action_mask=turn.action_mask & ~turn.done[:, None],
            seat=self._seats.copy() if self._partners else turn.seat.copy(),
            reward=reward,
            done=turn.done.copy(),
            illegal=illegal,
            failed=self._table.failed.copy(),
            score=self._earned[np.arange(len(self)), self._seats],
        )


def text_env(
    size: int = 1,
    game: str | None = None,
    *,
    players: int | None = None,
    rules: Rules | None = None,
    partners: Agents | None = None,
    seat: int | None = None,
    seed: int | None = 0,
    illegal: Illegal = "forfeit",
    retries: int = 3,
    illegal_reward: float = 0.0,
) -> TextEnv:
    """Many games as prompts and replies, for training or testing a language model.

    Args:
        size: The number of games.
        game: The game that bots play; hanabi by default. A trained partner knows its own.
        players: The number of players; 2 by default.
        rules: Other rule options, such as `{"colors": 4}`.
        partners: One agent for all other seats, or one for each, in turn order after the caller.
            With None the caller plays every seat.
        seat: The caller's seat among partners. By default it moves one on from game to game.
        seed: Fixes the deals, and any randomness in the partners. No evaluation has these decks.
        illegal: What follows a reply that names no legal move. `forfeit` ends the game as lost.
            `retry` asks again, saying what was wrong, and after `retries` forfeits. `default` makes
            a default move. `stop` raises, and changes nothing.
        retries: How often `retry` asks again for one move.
        illegal_reward: Is added to the reward of such a reply.
    """
    rule = _ReplyRule.parse(
        {"illegal": illegal, "retries": retries, "illegal_reward": illegal_reward}
    )
    policies: list[Policy] = []
    if partners is None:
        if seat is not None:
            raise InputError("`seat=` needs partners: without them the caller plays every seat")
        table, seat = make_game(game or DEFAULT_GAME, with_players(rules, players)), 0
    else:
        team = Team.beside_caller(partners, game, with_players(rules, players))
        table, policies = team.game, team.policies
    games = Batch(table, size, seed=seed, autoreset=False, purpose=Purpose.TRAINING)
    seats = np.arange(games.size) % table.players
    if seat is not None:
        seats[:] = check_integer("`seat=`", seat, 0, table.players - 1)
    return TextEnv(games, policies, seats, rule)
