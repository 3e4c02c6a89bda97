"""What the environments have in common: spaces, rendering and the handling of illegal moves."""

import operator
import warnings
from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from game_core.batch import Batch, Turn
from game_core.errors import IllegalMoveError, InputError, check_integers, unknown
from game_core.game import Game
from game_core.layout import Layout
from game_core.types import Array, Bools, Ints

RENDER_MODES = ("ansi", "human", "rgb_array")

IllegalReward = float | Literal["forfeit"] | None

_MAX_REWARD = float(np.finfo(np.float32).max)


def environment_id(game: Game | type[Game]) -> str:
    return f"hanalab/{game.name}-v{game.version}"


def render_metadata() -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": 2}


def box(layout: Layout, size: int | None = None) -> spaces.Box:
    """The space of a layout's vectors, or of longer ones with the same bounds."""
    return spaces.Box(layout.low, layout.high, (size or layout.size,), layout.dtype)  # type: ignore[arg-type]


def as_action(action: Any) -> int:
    """An action id from an int, or from a numpy or torch scalar."""
    if type(action) is int or isinstance(action, np.integer):
        return int(action)
    try:
        if "bool" not in str(getattr(action, "dtype", type(action))):
            return operator.index(action)
    except TypeError:
        pass
    raise InputError(f"an action must be an integer, not {action!r}")


def reset_option(options: Mapping[str, Any] | None, key: str, *also: str) -> Any:
    """One option of a `reset`. Those not `also` known only warn, as generic code may pass any."""
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dictionary, not {options!r}")
    for other in options:
        if other not in (key, *also, "options"):  # PettingZoo's api_test passes the second.
            warnings.warn(f"reset ignores the option {other!r}; it takes {key!r}", stacklevel=3)
    return options.get(key)


class Adapter:
    """The part of an environment that does not depend on whose interface it has.

    Attributes:
        game: The rules.
        games: The batch underneath, for analysis. Stepping it directly bypasses the environment.
        render_mode: `ansi` returns text, `human` prints it after every move, and `rgb_array`
            returns a picture. All three show every hand.
        illegal_reward: With None, an illegal move raises and changes nothing. With a number, it
            ends the game, and the mover alone receives that reward. With `forfeit`, that reward is
            -1, and a team also gives back its points, so that ending the game never pays.
    """

    def __init__(
        self, games: Batch, render_mode: str | None, illegal_reward: IllegalReward
    ) -> None:
        if render_mode is not None and str(render_mode) not in RENDER_MODES:
            raise unknown("render_mode", render_mode, RENDER_MODES)
        if not (illegal_reward is None or _is_reward(illegal_reward)):
            raise InputError(
                f'illegal_reward must be a number, "forfeit" or None, not {illegal_reward!r}'
            )
        self.game = games.game
        self.games = games
        self.render_mode = render_mode
        self.illegal_reward = illegal_reward

    def _move(self, actions: ArrayLike, where: Bools | None = None) -> Turn:
        games = self.games
        try:
            return games.step(actions, where)
        except IllegalMoveError:
            moves = check_integers("actions", actions, (games.size,))
            rows = np.arange(games.size) if where is None else np.flatnonzero(where)
            in_range = moves[rows].min() >= 0 and moves[rows].max() < self.game.actions.size
            if self.illegal_reward is None or not in_range:
                raise
        return self._end_early(rows[~games.turn.action_mask[rows, moves[rows]]], moves, where)

    def _end_early(self, rows: Ints, moves: Ints, where: Bools | None = None) -> Turn:
        """End some games for their illegal moves, and make the moves of the others."""
        games, forfeit = self.games, self.illegal_reward == "forfeit"
        offenders = games.turn.seat[rows]
        taken = np.maximum(games.states["score"][rows], 0) * (forfeit and self.game.cooperative)
        # A batch ignores the action of a game that is over, and reports its end like any other.
        games.states["done"][rows] = True
        games.states["score"][rows] -= taken
        turn = games.step(moves, where)
        turn.reward[rows] -= taken[:, None]
        turn.reward[rows, offenders] += np.float32(-1 if forfeit else self.illegal_reward)
        return turn

    def _render(self, index: int) -> str | Array | None:
        if self.render_mode is None:
            warnings.warn("render() does nothing without a render_mode", stacklevel=3)
            return None
        self.games.require_deal()
        state = self.games.states[index]
        if self.render_mode == "rgb_array":
            return self.game.render_image(state)
        text = self.game.render_text(state)
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def _show_if_watched(self) -> None:
        if self.render_mode == "human":
            for index in range(self.games.size):
                self._render(index)


def _is_reward(value: Any) -> bool:
    if isinstance(value, str):
        return value == "forfeit"
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and abs(value) <= _MAX_REWARD
