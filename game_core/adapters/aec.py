"""PettingZoo's agent-environment cycle, on a batch of one game."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from pettingzoo import AECEnv

from game_core.adapters.agents import NamedAgents
from game_core.adapters.base import IllegalReward, as_action, reset_option
from game_core.errors import InputError
from game_core.game import Game
from game_core.types import Array

_LEDGER = (
    *("agents", "agent_selection", "rewards", "_cumulative_rewards"),
    *("terminations", "truncations", "infos"),
)
"""What PettingZoo keeps about a game besides its state."""


class AECGameEnv(NamedAgents, AECEnv):  # type: ignore[misc]
    """One game in which the caller plays every seat, as agents `player_0`, `player_1` and so on.

    It checks its input and the order of calls itself: each of PettingZoo's wrappers would cost more
    time than the move. See `Adapter` for the arguments.
    """

    def __init__(
        self,
        game: Game,
        *,
        encoding: str | None = None,
        render_mode: str | None = None,
        illegal_reward: IllegalReward = None,
    ) -> None:
        super().__init__(game, game.actions.size, encoding, render_mode, illegal_reward)
        self.metadata["is_parallelizable"] = False  # By PettingZoo's wrapper; see `parallel_env`.

    @property
    def legal_moves(self) -> list[int]:
        self.games.require_deal()
        return np.flatnonzero(self.games.turn.action_mask).tolist()

    @property
    def all_moves(self) -> list[int]:
        return list(range(self.game.actions.size))

    @property
    def observation_vector_dim(self) -> tuple[int]:
        return (self.games.layout.size,)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the next game, or the first of `seed`, or `options["deck"]`, top card first."""
        deck = reset_option(options, "deck")
        turn = self.games.reset(seed=seed, decks=None if deck is None else [deck])
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[turn.seat.item()]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._show_if_watched()

    def step(self, action: Any) -> None:
        """Make the selected agent's move. Once the game is over, each agent steps with None."""
        self.games.require_deal()
        if self.games.turn.done.item():
            self._retire(action)
            return
        turn = self._move([as_action(action)])
        agents, owed = self.agents, self._cumulative_rewards
        owed[self.agent_selection] = 0.0
        self.rewards = rewards = {}
        for seat, reward in enumerate(turn.reward.tolist()[0]):
            rewards[agents[seat]] = reward
            owed[agents[seat]] += reward
        self.agent_selection = agents[turn.seat.item()]
        if turn.done.item():
            self.terminations = dict.fromkeys(agents, True)
        self._show_if_watched()

    def observe(self, agent: str) -> dict[str, Array]:
        """What an agent sees now. Its mask is all zeros unless it is to move."""
        self.games.require_deal()
        turn, seat = self.games.turn, self._seat_of(agent)
        if seat == turn.seat.item():
            seen, mask = turn.observation[0].copy(), turn.action_mask[0].astype(np.int8)
        else:
            seen, mask = self.games.observe(seat)[0], np.zeros(self.game.actions.size, np.int8)
        return {"observation": seen, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        agent = self._selected()
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self.games.require_deal()
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def snapshot(self) -> dict[str, Any]:
        """A copy of all that changes as the game goes on, deals to come included."""
        games = self.games.snapshot()
        return {"games": games, **copy.deepcopy({name: getattr(self, name) for name in _LEDGER})}

    def restore(self, snapshot: dict[str, Any]) -> None:
        """Go back to a snapshot of this environment, or of one with the same rules."""
        if not (isinstance(snapshot, dict) and snapshot.keys() == {"games", *_LEDGER}):
            raise InputError("that is not the snapshot() of a PettingZoo environment")
        if not self._ledger_fits(snapshot):
            raise InputError("the snapshot's agents and rewards do not fit its game")
        self.games.restore(snapshot["games"])
        for name in _LEDGER:
            setattr(self, name, copy.deepcopy(snapshot[name]))

    def resample(self, agent: str | None = None, *, seed: int | None = None) -> None:
        """Redraw all that an agent, by default the mover, cannot see. See `Batch.resample`."""
        self.games.resample(None if agent is None else self._seat_of(agent), seed=seed)

    def _ledger_fits(self, snapshot: dict[str, Any]) -> bool:
        agents, selected, *tables = (snapshot[name] for name in _LEDGER)
        try:
            state = snapshot["games"]["states"][0]
            if any(table.keys() != set(agents) for table in tables):
                return False
            if state["done"]:  # Agents leave one by one.
                return set(agents) <= self._seats.keys() and (not agents or selected in agents)
            return agents == self.possible_agents and self._seats[selected] == state["seat"]
        except (AttributeError, LookupError, TypeError, ValueError):
            return False

    def _selected(self) -> str:
        self.games.require_deal()
        if not self.agents:
            raise InputError("the game is over and every agent has left: call reset()")
        return self.agent_selection

    def _retire(self, action: Any) -> None:
        agent = self._selected()
        if action is not None:
            raise InputError(f"the game is over, so {agent} must step with None, not {action!r}")
        self._was_dead_step(None)
