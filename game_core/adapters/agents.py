"""What PettingZoo's two interfaces share: one game, with a named agent in each seat."""

import numpy as np
from gymnasium import spaces

from game_core.adapters.base import Adapter, IllegalReward, box, render_metadata
from game_core.batch import Batch
from game_core.errors import unknown
from game_core.game import Game
from game_core.types import Array


class NamedAgents(Adapter):
    """One game whose seats are `player_0`, `player_1` and so on, each with `moves` actions."""

    def __init__(
        self,
        game: Game,
        moves: int,
        encoding: str | None,
        render_mode: str | None,
        illegal_reward: IllegalReward,
    ) -> None:
        games = Batch(game, 1, encoding=encoding, seed=None, autoreset=False)
        super().__init__(games, render_mode, illegal_reward)
        self.metadata = render_metadata() | {"name": f"{game.name}_v{game.version}"}
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        layout = games.layout
        self.action_spaces: dict[str, spaces.Discrete[np.int64]] = {
            agent: spaces.Discrete(moves) for agent in self._seats
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=box(layout), action_mask=spaces.Box(0, 1, (moves,), np.int8)
            )
            for agent in self._seats
        }
        self.state_space = box(layout, game.players * (layout.size + 1))

    def observation_space(self, agent: str) -> spaces.Dict:
        self._seat_of(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        self._seat_of(agent)
        return self.action_spaces[agent]

    def state(self) -> Array:
        """For a central critic: every seat's observation in turn, then the mover, one-hot."""
        movers = np.arange(self.game.players) == self.games.turn.seat
        return np.concatenate([self._all_observations().ravel(), movers])

    def render(self) -> str | Array | None:
        return self._render(0)

    def close(self) -> None:
        """There is nothing to release."""

    def _all_observations(self) -> Array:
        seats = np.arange(self.game.players)
        return self.games.observe(seats, games=np.zeros_like(seats))

    def _seat_of(self, agent: str) -> int:
        if not (isinstance(agent, str) and agent in self._seats):
            raise unknown("agent", agent, self._seats)
        return self._seats[agent]
