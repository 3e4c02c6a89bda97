"""A network for Hanabi's `cards` encodings, and its way of scoring hints."""

import numpy as np

from agents.networks.base import Inputs, Linear, Ops, Spec, Values
from agents.networks.mlp import BodyOptions, Mlp, MlpOptions
from game_core.errors import InputError
from game_core.layout import Layout


class HintScorer:
    """Scores a hint as the sum of scores for the slots that it touches.

    No colour has a score of its own, so renaming the colours renames a policy's hints and changes
    nothing else. A rank does have one, which is added to the sum; with `named_colors`, so does a
    colour.

    Attributes:
        size: The number of scores that it takes: for the own cards' moves, the partners' slots
            under colour hints, the same under rank hints, and the partners' names of hints: the
            colours if they are named, and the ranks.
        touches: The entries of an observation that say which slots each hint touches.
    """

    def __init__(self, layout: Layout, named_colors: bool = False) -> None:
        partners, colors, hand = layout.blocks["color_touches"].shape
        ranks = layout.blocks["rank_touches"].shape[1]
        names = partners * (named_colors * colors + ranks)
        self._scores = 2 * hand, 2 * partners * hand, names
        self._hints = partners * (colors + ranks) - names, names
        self.size = sum(self._scores)

        # Products with 0/1 matrices are far quicker than sums along an axis as short as a hand.
        self.touches = np.arange(layout["color_touches"].start, layout["rank_touches"].stop)
        hand_of_hint = np.repeat(np.arange(2 * partners), [colors] * partners + [ranks] * partners)
        slot_of_touch = (hand_of_hint[:, None] * hand + np.arange(hand)).ravel()
        self._slots_to_touches = np.eye(2 * partners * hand, dtype=np.float32)[:, slot_of_touch]
        self._touches_to_hints = np.eye(len(hand_of_hint), dtype=np.float32).repeat(hand, axis=0)

    def logits(self, ops: Ops, scores: Values, touches: Values) -> Values:
        own_cards, slots, names = ops.split(scores, self._scores)
        touched = (slots @ ops.constant(self._slots_to_touches)) * touches
        hints = touched @ ops.constant(self._touches_to_hints)
        nameless, named = ops.split(hints, self._hints)
        return ops.concat([own_cards, nameless, named + names])


class ColorBlind(Mlp):
    """An MLP that scores a hint as the sum over the slots that it touches."""

    def __init__(self, spec: Spec, options: BodyOptions) -> None:
        super().__init__(spec, MlpOptions(**dict(options), head_only_inputs=False))
        if "color_touches" not in spec.layout:
            raise InputError(
                f"network.kind: color_blind needs Hanabi's cards encoding, not {spec.game.name}'s "
                f"{spec.encoding}; mlp takes any encoding"
            )
        self._hints = HintScorer(spec.layout)
        self.columns.append(self._hints.touches)
        self.layers["head"] = Linear(options.width, self._hints.size, hidden=False)

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        scores, features = super().forward(ops, inputs, state)
        return self._hints.logits(ops, scores, inputs[-1]), features
