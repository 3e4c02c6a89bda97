"""A class with the methods of the Hanabi Learning Environment's `Agent`, as a policy."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from agents.outside.base import score_for
from agents.outside.in_process import PythonAgent
from agents.outside.options import arguments_for, keywords_of, refuse_misspelt, typed
from game_core import streams as random_streams
from game_core.errors import InputError
from game_core.game import VIEW, Game
from game_core.records.record import GameRecord, Replay
from game_core.types import Array, Bools
from hanabi_env import rl_env
from hanabi_env.pyhanabi import HanabiGame, HanabiObservation, ObservationEncoder
from hanabi_env.records.ids import ids_in, require_hanabi

_WATCH = inspect.Parameter("watch", inspect.Parameter.KEYWORD_ONLY, default=True)


class HleAgent(PythonAgent[rl_env.Agent]):
    """Each game and seat has an object, which is shown every position, as in HLE's own loop.

    With the option `watch=false` it is shown only its own turns. Options that its constructor names
    are passed to it, and the others join the rules in its `config`.
    """

    def __init__(self, game: Game, code: Callable[..., Any], options: Mapping[str, Any]) -> None:
        super().__init__(game, code, options)
        rules = require_hanabi(game, f"rl_env agents such as {self.name}").config.model_dump()
        _require_act(code)
        self._rules = HanabiGame(rules)
        self._encoder = ObservationEncoder(self._rules)
        self.watches = typed("watch", self.options.pop("watch", True), _WATCH)
        named = {key: value for key, value in self.options.items() if key in keywords_of(code)}
        self._keywords = arguments_for(code, self.name, named)
        refuse_misspelt(self.name, self.options.keys() - named.keys(), ["watch"])
        self._config = rules | {
            "observation_type": self._rules.observation_type().value,
            "information_tokens": rules["max_information_tokens"],  # As HLE's SimpleAgent calls it.
            **{key: typed(key, value) for key, value in self.options.items() if key not in named},
        }

    def open(self, view: Array, seed: int, is_lost: bool) -> rl_env.Agent:
        config = {"seed": seed} | self._config
        agent = self.call(self.code, dict(config), **self._keywords)
        self.call(_reset, agent, config)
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

        if self.watches:
            self.visit(show, observation, memory, streams)

    def finish(self, view: Array, seat: int, memory: Array, streams: Array) -> None:
        if memory.item():  # Without `watch`, a seat that never moved has no object.
            super().finish(view, seat, memory, streams)

    def end(self, session: rl_env.Agent, view: Array, seat: int) -> None:
        if game_over := getattr(session, "game_over", None):
            self.call(game_over, self._observation(view, []), score_for(self.game, view, seat))

    def _show(self, agent: rl_env.Agent, view: Array, legal: list[int]) -> Any:
        return self.call(agent.act, self._observation(view, legal))

    def _observation(self, view: Array, legal: list[int]) -> dict[str, Any]:
        return rl_env.as_dict(HanabiObservation(self._rules, view.copy(), legal), self._encoder)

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
            if legal or self.watches:
                self._show(agent, replay.games.observe(seat, VIEW), legal)


def _require_act(code: Any) -> None:
    if code.act is rl_env.Agent.act:
        raise InputError(f"{code.__name__} must define act()")
    if sum(p.default is p.empty for p in keywords_of(code.act).values()) > 1:
        raise InputError(
            f"{code.__name__} must derive from hanalab.Policy, or define act(self, observation)"
        )


def _reset(agent: Any, config: Mapping[str, Any]) -> None:
    """`reset` is optional. DeepMind's `Agent` has a stub that raises, which its bots inherit."""
    if reset := getattr(agent, "reset", None):
        try:
            reset(config)
        except NotImplementedError:
            if getattr(reset, "__qualname__", None) != "Agent.reset":
                raise
