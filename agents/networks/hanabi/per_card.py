"""The network for Hanabi's `rich_cards` encoding, and for those that extend it."""

from typing import Literal

import numpy as np

from agents.networks.base import Depth, Inputs, Linear, Ops, PortableNetwork, Spec, Values, Width
from agents.networks.hanabi.color_blind import HintScorer
from game_core.errors import InputError
from game_core.layout import Scope

_CARD = 32  # The width of a card's features.
_RECALL = 64  # That of the memory.


class PerCard(PortableNetwork):
    """The same layer for every card of the partners, and the same layers for every partner.

    Features rise from cards to hands to the table, and come back down to each hand to score its
    hints. What it learns about one partner thus holds for all. It is as colour-blind as its input:
    where that names the colours, each has a score of its own.

    A `plain` memory is a GRU that reads every position. What it recalls adds to the table's
    features, at first by next to nothing, so a trained network can be given one.
    """

    def __init__(
        self,
        spec: Spec,
        width: Width = 256,
        depth: Depth = 2,
        memory: Literal["none", "plain"] = "none",
    ) -> None:
        if "outlooks" not in (layout := spec.layout):
            raise InputError(
                f"network.kind: per_card needs Hanabi's rich_cards encoding, not "
                f"{spec.game.name}'s {spec.encoding}; mlp takes any encoding"
            )
        self._partners, ranks, self._hand = layout.blocks["rank_touches"].shape
        named = "named_colors" in layout
        self._depth, self._hints = depth, HintScorer(layout, named)
        self._places = np.eye(self._partners, dtype=np.float32)
        self._hint_scores = [self._hand, self._hand, ranks]

        entries = np.arange(layout.size)
        beliefs, notes, faces, outlooks, same_suit = (
            layout.view(entries, name)
            for name in ("beliefs", "notes", "faces", "outlooks", "same_suit")
        )
        own = np.concatenate([beliefs[0], notes[0]], axis=-1)
        theirs = np.concatenate([beliefs[1:], notes[1:], faces, outlooks], axis=-1)
        board = entries[layout["rainbow"].start : layout["notes"].start]
        if named:
            told, touches = (layout.view(entries, x) for x in ("named_colors", "color_touches"))
            own = np.concatenate([own, told[0]], axis=-1)
            theirs = np.concatenate([theirs, told[1:], touches.swapaxes(1, 2)], axis=-1)
            board = np.concatenate([board, layout.within(Scope.MOVE)])
            self._hint_scores.insert(2, told.shape[-1])
        if "tally" in layout:
            odds, chains = (layout.view(entries, name) for name in ("odds", "chains"))
            own = np.concatenate([own, odds[0]], axis=-1)
            theirs = np.concatenate([theirs, odds[1:], chains], axis=-1)
            same_suit = np.concatenate([same_suit, layout.view(entries, "loads")], axis=-1)
            board = np.concatenate([board, entries[layout["tally"]]])
        self.columns = [own, theirs, same_suit, board, self._hints.touches]

        self.features, half, cards = width, (width + 1) // 2, self._hand * _CARD
        self.layers = {
            "own_card": Linear(own.shape[-1], _CARD),
            "card": Linear(theirs.shape[-1], _CARD),
            "hand": Linear(cards + same_suit.shape[-1], half),
            "place": Linear(self._partners, half, hidden=False),
            "body_0": Linear(cards + self._partners * half + len(board), width),
            **{f"body_{i}": Linear(width, width) for i in range(1, depth)},
            "spread": Linear(width, half),
            "own_head": Linear(width, 2 * self._hand, hidden=False),
            "hint_head": Linear(half, sum(self._hint_scores), hidden=False),
        }
        if memory != "none":
            self.state_size = _RECALL
            self.layers |= {
                "notice": Linear(own.size + theirs.size + len(board), _RECALL),
                "gru_input": Linear(_RECALL, 3 * _RECALL),
                "gru_state": Linear(_RECALL, 3 * _RECALL),
                "recall": Linear(_RECALL, width, hidden=False),
            }

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        own, theirs, same_suit, board, touches = inputs
        games = len(board)
        own = ops.dense("own_card", own).reshape(games, -1)
        cards = ops.dense("card", theirs).reshape(games, self._partners, -1)
        places = ops.linear("place", ops.constant(self._places))
        hands = ops.dense("hand", cards, same_suit, per_item=places)

        x = ops.dense("body_0", own, hands.reshape(games, -1), board)
        if self.state_size:
            x = x + ops.linear("recall", state)
        for i in range(1, self._depth):
            x = x + ops.dense(f"body_{i}", x)

        hints = ops.linear("hint_head", ops.relu(hands, ops.linear("spread", x)))
        parts = (part.reshape(games, -1) for part in ops.split(hints, self._hint_scores))
        scores = ops.concat([ops.linear("own_head", x), *parts])
        return self._hints.logits(ops, scores, touches), x

    def project(self, ops: Ops, inputs: Inputs) -> Values:
        own, theirs, _, board, _ = inputs
        cards = (part.reshape(*board.shape[:-1], -1) for part in (own, theirs))
        return ops.linear("gru_input", ops.dense("notice", *cards, board))

    def step(self, ops: Ops, projection: Values, state: Values) -> Values:
        sizes = 2 * _RECALL, _RECALL
        seen, news = ops.split(projection, sizes)
        known, past = ops.split(ops.linear("gru_state", state), sizes)
        # The shift makes it slow to forget from the start: a partner's habits last a whole game.
        reset, keep = ops.split(ops.sigmoid(seen + known + 2), [_RECALL] * 2)
        candidate = ops.tanh(news + reset * past)
        return candidate + keep * (state - candidate)
