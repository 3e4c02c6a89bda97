"""PettingZoo's parallel interface, in which the seats that are not to move wait."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pettingzoo import ParallelEnv

from game_core.adapters.agents import NamedAgents
from game_core.adapters.base import IllegalReward, as_action, reset_option
from game_core.errors import IllegalMoveError, InputError
from game_core.game import Game

ByAgent = dict[str, Any]


class ParallelGameEnv(NamedAgents, ParallelEnv):  # type: ignore[misc]
    """One game in which every agent observes and acts in every step, and the mover's action counts.

    See `Adapter` for the arguments.

    Attributes:
        no_op: One action more than the game has, and the only one in the mask of an agent that is
            not to move. A learner's masked softmax could not take a mask of zeros.
    """

    def __init__(
        self,
        game: Game,
        *,
        encoding: str | None = None,
        render_mode: str | None = None,
        illegal_reward: IllegalReward = "forfeit",
    ) -> None:
        self.no_op = game.actions.size
        super().__init__(game, self.no_op + 1, encoding, render_mode, illegal_reward)
        self.agents: list[str] = []

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Deal the next game, or the first of `seed`, or `options["deck"]`, top card first."""
        deck = reset_option(options, "deck")
        self.games.reset(seed=seed, decks=None if deck is None else [deck])
        self.agents = self.possible_agents.copy()
        self._show_if_watched()
        return self._observations(), self._infos()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Make the mover's move. The others' actions are ignored, and may be left out."""
        if (action := self._movers_action(actions)) != self.no_op:
            turn = self._move([action])
        elif self.illegal_reward is None:
            raise IllegalMoveError(f"action {action} (no-op) is illegal: {self._mover} is to move")
        else:
            turn = self._end_early(np.arange(1), np.array([action]))
        agents, done = self.possible_agents, turn.done.item()
        self.agents = [] if done else agents.copy()
        self._show_if_watched()
        return (
            self._observations(),
            dict(zip(agents, turn.reward[0].tolist(), strict=True)),
            dict.fromkeys(agents, done),
            dict.fromkeys(agents, False),
            self._infos(),
        )

    @property
    def _mover(self) -> str:
        return self.possible_agents[self.games.turn.seat.item()]

    def _movers_action(self, actions: ByAgent) -> int:
        self.games.require_deal()
        if self.games.turn.done.item():
            raise InputError("the game is over: call reset()")
        if not isinstance(actions, Mapping):
            raise InputError(f"actions must be a dictionary by agent, not {actions!r}")
        for agent in actions:
            self._seat_of(agent)
        if self._mover not in actions:
            raise InputError(f"{self._mover} is to move, and has no action")
        return as_action(actions[self._mover])

    def _observations(self) -> ByAgent:
        turn = self.games.turn
        masks = np.zeros((self.game.players, self.no_op + 1), np.int8)
        masks[turn.seat, : self.no_op] = turn.action_mask
        masks[:, self.no_op] = ~masks.any(axis=1)
        rows = zip(self.possible_agents, self._all_observations(), masks, strict=True)
        return {agent: {"observation": seen, "action_mask": mask} for agent, seen, mask in rows}

    def _infos(self) -> ByAgent:
        info = {"active_agent": self._mover, "score": self.games.turn.score.item()}
        return {agent: info.copy() for agent in self.possible_agents}
