"""Hanamikoji behind the generic `Game` interface."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from game_core.game import Game
from game_core.types import Array, Bools, Floats, Ints, Record
from hanamikoji_env import actions, belief, consistency, render, rules
from hanamikoji_env.config import KIND_NAMES, HanamikojiConfig
from hanamikoji_env.observation import counts, encodings, view
from hanamikoji_env.state import NONE, PLAYERS, STATE, tabulate


class Hanamikoji(Game):
    """Hanamikoji under one table's rules. `tables` is those rules as kernels take them."""

    name = "hanamikoji"
    version = 0
    cooperative = False
    config_type = HanamikojiConfig
    state_dtype = STATE
    encodings = encodings.NAMES
    on_gpu = True
    detail_types = rules.DETAILS
    reported: ClassVar[Mapping[str, str]] = {
        "draws": "draw",
        "rounds": "rounds",
        "first_player_win_rate": "first_player_won",
    }

    config: HanamikojiConfig

    def __init__(self, config: HanamikojiConfig) -> None:
        self.config = config
        self.players = PLAYERS
        self.tables = tabulate(config)
        self.cards = self.tables["sorted_deck"][: config.deck_size].copy()
        self.actions = actions.layout(config)
        self.privileged_layout = counts.privileged_layout(config)

    def deal(self, states: Array, where: Bools, decks: Array | None = None) -> None:
        if decks is None:
            rules.deal(states, self.tables, where)
        else:
            rules.deal_from(states, self.tables, where, decks)

    def step(self, states: Array, actions: Ints, rewards: Floats) -> None:
        rules.step(states, self.tables, actions, rewards)

    def legal(self, states: Array, out: Bools) -> None:
        rules.legal(states, self.tables, out)

    def write_views(self, states: Array, seats: Ints, out: Array) -> None:
        view.observe(states, self.tables, seats, out)

    def privileged(self, states: Array, out: Floats) -> None:
        counts.privileged(states, self.tables, out)

    def resample(self, states: Array, seats: Ints, streams: Array) -> None:
        belief.resample(states, self.tables, seats, streams)

    def write_details(self, states: Array, out: Floats) -> None:
        rules.details(states, self.tables, out)

    def is_sound(self, states: Array) -> Bools:
        return self.is_sound_view(states, hidden=False)

    def is_sound_view(self, views: Array, hidden: bool = True) -> Bools:
        sound = np.empty(len(views), np.bool_)
        consistency.check(views, self.tables, hidden, sound)
        return sound

    def action_name(self, action: int) -> str:
        return actions.name(self.config, action)

    def why_illegal(self, state: Record, action: int) -> str:
        kind, offer = actions.table(self.config)[action].kind, state["offer"]
        if offer != NONE:
            if kind == offer + actions.ANSWER:
                return "that is not on offer"
            return f"the opponent's {KIND_NAMES[offer]} must be answered first"
        if kind >= actions.TAKE_CARD:
            return "nothing is on offer"
        if state["used_on"][state["seat"], kind] != NONE:
            return f"the {KIND_NAMES[kind]} has been used in this round"
        return "the hand lacks those cards"

    def render_text(self, state: Record) -> str:
        return render.text(self.config, state)

    def render_image(self, state: Record) -> Array:
        return render.image(self.config, state)
