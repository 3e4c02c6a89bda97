"""The network for Hanabi's `cards` encoding."""

import numpy as np

from agents.learning.networks.base import Linear, NetworkConfig, Ops, Values
from agents.learning.networks.mlp import Mlp
from game_core.errors import InputError
from game_core.game import Game


class ColorBlind(Mlp):
    """An `Mlp` that scores a hint as the sum of scores for the slots that it touches.

    No colour has an output of its own, so renaming the colours renames the policy's hints and
    changes nothing else. A rank does have one, which is added to the sum.
    """

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        super().__init__(game, encoding, config)
        if "color_touches" not in self.layout:
            raise InputError(
                f"network.kind: color_blind needs Hanabi's cards encoding, not {game.name}'s "
                f"{encoding}; mlp takes any encoding"
            )
        partners, colors, hand = self.layout.blocks["color_touches"].shape
        ranks = self.layout.blocks["rank_touches"].shape[1]
        # The head scores own cards, slots for colour hints, slots for rank hints, and ranks.
        self._slots = slice(2 * hand, 2 * hand + 2 * partners * hand)
        self.layers["head"] = Linear(
            config.width, self._slots.stop + partners * ranks, hidden=False
        )

        # Products with 0/1 matrices are far quicker than sums along an axis as short as a hand.
        self._touches = slice(self.layout["color_touches"].start, self.layout["rank_touches"].stop)
        hand_of_hint = np.repeat(np.arange(2 * partners), [colors] * partners + [ranks] * partners)
        slot_of_touch = (hand_of_hint[:, None] * hand + np.arange(hand)).ravel()
        self._slots_to_touches = np.eye(2 * partners * hand, dtype=np.float32)[:, slot_of_touch]
        self._touches_to_hints = np.eye(len(hand_of_hint), dtype=np.float32).repeat(hand, axis=0)
        self._color_hints = partners * colors

    def forward(self, ops: Ops, observation: Values) -> tuple[Values, Values]:
        head, features = super().forward(ops, observation)
        scores = head[:, self._slots] @ ops.constant(self._slots_to_touches)
        hints = (scores * observation[:, self._touches]) @ ops.constant(self._touches_to_hints)
        own_cards, ranks = head[:, : self._slots.start], head[:, self._slots.stop :]
        color_hints, rank_hints = hints[:, : self._color_hints], hints[:, self._color_hints :]
        return ops.concat([own_cards, color_hints, rank_hints + ranks]), features
