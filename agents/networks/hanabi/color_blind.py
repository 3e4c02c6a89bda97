"""A network for Hanabi's `cards` encodings, and its way of scoring hints."""

import numpy as np

from agents.networks.base import Linear, NetworkConfig, Ops, Values
from agents.networks.mlp import Mlp
from game_core.errors import InputError
from game_core.game import Game
from game_core.layout import Layout


class HintScorer:
    """Scores a hint as the sum of scores for the slots that it touches.

    No colour has a score of its own, so renaming the colours renames a policy's hints and changes
    nothing else. A rank does have one, which is added to the sum.

    Attributes:
        size: The number of scores that it takes: for the own cards' moves, the partners' slots
            under colour hints, the same under rank hints, and the partners' ranks.
    """

    def __init__(self, layout: Layout) -> None:
        partners, colors, hand = layout.blocks["color_touches"].shape
        ranks = layout.blocks["rank_touches"].shape[1]
        self._slots = slice(2 * hand, 2 * hand + 2 * partners * hand)
        self.size = self._slots.stop + partners * ranks

        # Products with 0/1 matrices are far quicker than sums along an axis as short as a hand.
        self._touches = slice(layout["color_touches"].start, layout["rank_touches"].stop)
        hand_of_hint = np.repeat(np.arange(2 * partners), [colors] * partners + [ranks] * partners)
        slot_of_touch = (hand_of_hint[:, None] * hand + np.arange(hand)).ravel()
        self._slots_to_touches = np.eye(2 * partners * hand, dtype=np.float32)[:, slot_of_touch]
        self._touches_to_hints = np.eye(len(hand_of_hint), dtype=np.float32).repeat(hand, axis=0)
        self._color_hints = partners * colors

    def logits(self, ops: Ops, scores: Values, observation: Values) -> Values:
        touched = scores[:, self._slots] @ ops.constant(self._slots_to_touches)
        hints = (touched * observation[:, self._touches]) @ ops.constant(self._touches_to_hints)
        own_cards, ranks = scores[:, : self._slots.start], scores[:, self._slots.stop :]
        color_hints, rank_hints = hints[:, : self._color_hints], hints[:, self._color_hints :]
        return ops.concat([own_cards, color_hints, rank_hints + ranks])


class ColorBlind(Mlp):
    """An `Mlp` whose head is a `HintScorer`."""

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        super().__init__(game, encoding, config)
        if "color_touches" not in self.layout:
            raise InputError(
                f"network.kind: color_blind needs Hanabi's cards encoding, not {game.name}'s "
                f"{encoding}; mlp takes any encoding"
            )
        self._hints = HintScorer(self.layout)
        self.layers["head"] = Linear(config.width, self._hints.size, hidden=False)

    def forward(
        self, ops: Ops, observation: Values, memory: Values = None
    ) -> tuple[Values, Values]:
        scores, features = super().forward(ops, observation, memory)
        return self._hints.logits(ops, scores, observation), features
