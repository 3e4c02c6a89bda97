"""Hanabi behind the generic `Game` interface."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from game_core.game import Game
from game_core.kernels.per_game import GameKernel
from game_core.types import Array, Bools, Floats, Ints, Record
from hanabi_env import actions, belief, consistency, rules, soundness
from hanabi_env.config import HanabiConfig
from hanabi_env.observation import cards, encodings, history, view
from hanabi_env.render import picture
from hanabi_env.render import text as render
from hanabi_env.state import COLOR_HINT, STATE, tabulate


class Hanabi(Game):
    """Hanabi under one table's rules. `tables` is those rules as kernels take them."""

    name = "hanabi"
    version = 0
    cooperative = True
    config_type = HanabiConfig
    state_dtype = STATE
    encodings = encodings.NAMES
    on_gpu = True
    detail_types = rules.DETAILS
    reported: ClassVar[Mapping[str, str]] = {
        "strict_mean": "strict",
        "lenient_mean": "fireworks",
        "perfect": "perfect",
        "bombed": "bombed",
    }

    config: HanabiConfig

    def __init__(self, config: HanabiConfig) -> None:
        self.config = config
        self.players = config.players
        self.tables = tabulate(config)
        self.cards = self.tables["sorted_deck"][: config.deck_size].copy()
        self.longest_game = history.longest_game(config)
        self.actions = actions.layout(config)
        self.privileged_layout = cards.privileged_layout(config)
        self._deal = self.bind(rules.deal)
        self._redeal = self.bind(rules.redeal)
        self._step = self.bind(rules.step)
        self._legal = self.bind(rules.legal)

    def bind(self, kernel: GameKernel) -> Callable[..., Any]:
        """A kernel without its argument `rules`, which are compiled in if they are standard."""
        return kernel.bind(self.tables, self.config == HanabiConfig(players=self.players))

    def deal(self, states: Array, where: Bools, decks: Array | None = None) -> None:
        if decks is None:
            self._deal(states, where)
        else:
            rules.deal_from(states, self.tables, where, decks)

    def redeal(self, states: Array, where: Bools, finished: Array, deal_streams: Array) -> None:
        self._redeal(states, where, finished, deal_streams)

    def step(self, states: Array, actions: Ints, rewards: Floats) -> None:
        self._step(states, actions, rewards)

    def legal(self, states: Array, out: Bools) -> None:
        self._legal(states, out)

    def write_views(self, states: Array, seats: Ints, out: Array) -> None:
        view.observe(states, self.tables, seats, out)

    def privileged(self, states: Array, out: Floats) -> None:
        cards.privileged(states, self.tables, out)

    def resample(self, states: Array, seats: Ints, streams: Array) -> None:
        belief.resample(states, self.tables, seats, streams)

    def write_details(self, states: Array, out: Floats) -> None:
        rules.details(states, self.tables, out)

    def is_sound(self, states: Array) -> Bools:
        return soundness.is_reachable(self, states, self.config)

    def is_sound_view(self, views: Array, hidden: bool = True) -> Bools:
        sound = np.empty(len(views), np.bool_)
        consistency.check(views, self.tables, hidden, sound)
        return sound

    def action_name(self, action: int) -> str:
        return actions.name(self.config, action)

    def why_illegal(self, state: Record, action: int) -> str:
        kind, _, value = actions.table(self.config)[action]
        if kind >= COLOR_HINT:
            return "no hint token is left" if state["tokens"] == 0 else "it would touch no card"
        if value >= state["held"][state["seat"]]:
            return "that slot is empty"
        return f"nobody may discard while the team has all {state['tokens']} hint tokens"

    def render_text(self, state: Record) -> str:
        return render.text(state, self.config)

    def render_image(self, state: Record) -> Array:
        return picture.draw(state, self.config)
