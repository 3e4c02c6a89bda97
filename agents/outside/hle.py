"""An `rl_env.Agent` of the Hanabi Learning Environment, as a policy."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from agents.outside.base import OutsideAgent, arguments_for, keywords_of, typed
from game_core import streams as random_streams
from game_core.errors import InputError
from game_core.game import VIEW, Game
from game_core.records.record import GameRecord, Replay
from game_core.types import Array, Bools
from hanabi_env.compat import rl_env
from hanabi_env.compat.pyhanabi import HanabiGame, HanabiObservation, ObservationEncoder
from hanabi_env.records.ids import ids_in, require_hanabi

_WATCH = inspect.Parameter("watch", inspect.Parameter.KEYWORD_ONLY, default=True)


class HleAgent(OutsideAgent[rl_env.Agent]):
    """Each game and seat has an object, which is shown every position, as in HLE's own loop.

    With the option `watch=false` it is shown only its own turns. Options that its constructor names
    are passed to it, and the others join the rules in its `config`.
    """

    def __init__(self, game: Game, code: Callable[..., Any], options: Mapping[str, Any]) -> None:
        super().__init__(game, code, options)
        rules = require_hanabi(game, f"rl_env agents such as {self.name}").config.model_dump()
        if code.act is rl_env.Agent.act:  # type: ignore[attr-defined]
            raise InputError(f"{self.name} must define act()")
        self._rules = HanabiGame(rules)
        self._encoder = ObservationEncoder(self._rules)
        self._watches = typed("watch", self.options.pop("watch", True), _WATCH)
        named = {key: value for key, value in self.options.items() if key in keywords_of(code)}
        self._keywords = arguments_for(code, self.name, named)
        self._config = rules | {
            "observation_type": self._rules.observation_type().value,
            "information_tokens": rules["max_information_tokens"],  # As HLE's SimpleAgent calls it.
            **{key: typed(key, value) for key, value in self.options.items() if key not in named},
        }

    def open(self, view: Array, is_lost: bool) -> rl_env.Agent:
        agent = self.code(dict(self._config), **self._keywords)
        agent.reset(dict(self._config))
        if self._config["observation_type"] and view["turn"][0]:
            self._catch_up(agent, view)
        elif is_lost:
            raise InputError(f"{self.name} cannot take up a game under observation_type=minimal")
        return agent

    def ask(self, session: rl_env.Agent, view: Array, legal: Bools, complaint: str | None) -> Any:
        return self._show(session, view, np.flatnonzero(legal).tolist())

    def read(self, reply: Any) -> int:
        return rl_env.action_id(self._rules, reply)

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        def show(agent: rl_env.Agent, view: Array, row: int) -> None:
            self._show(agent, view, [])

        if self._watches:
            self.visit(show, observation, memory, streams)

    def _show(self, agent: rl_env.Agent, view: Array, legal: list[int]) -> Any:
        seen = HanabiObservation(self._rules, view.copy(), legal)
        return agent.act(rl_env.as_dict(seen, self._encoder))

    def _catch_up(self, agent: rl_env.Agent, view: Array) -> None:
        """Show an agent the game so far. Any deal that fits the view looked the same to it."""
        game, state, seat = self.game, view.copy(), int(view["viewer"][0])
        game.resample(state, np.array([seat]), random_streams.spawn(1, 0))
        history, deck = view["history"][0, : view["turn"][0]], state["deck"][0, : len(game.cards)]
        record = GameRecord(
            game,
            players=("",) * game.players,
            deck=tuple(deck),
            actions=tuple(ids_in(game, history)),
            first_seat=int(history["seat"][0]),
        )
        replay = Replay.of([record])
        for _ in replay.follow([record]):
            turn = replay.games.turn
            legal = np.flatnonzero(turn.action_mask[0] & (turn.seat[0] == seat)).tolist()
            if legal or self._watches:
                self._show(agent, replay.games.observe(seat, VIEW), legal)
