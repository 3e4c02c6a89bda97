"""The network for Hanabi's `rich_cards` encoding."""

import numpy as np

from agents.networks.base import Linear, Network, NetworkConfig, Ops, Values
from agents.networks.hanabi.color_blind import HintScorer
from game_core.errors import InputError
from game_core.game import Game

_CARD = 32  # The width of a card's features.


class PerCard(Network):
    """The same layer for every card of the partners, and the same layers for every partner.

    Features rise from cards to hands to the table, and come back down to each hand to score its
    hints. What it learns about one partner thus holds for all. It is as colour-blind as its input.
    """

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        super().__init__(game, encoding, config)
        if "outlooks" not in (layout := self.layout):
            raise InputError(
                f"network.kind: per_card needs Hanabi's rich_cards encoding, not {game.name}'s "
                f"{encoding}; mlp takes any encoding"
            )
        partners, ranks, self._hand = layout.blocks["rank_touches"].shape
        self._hints = HintScorer(layout)
        self._board = slice(layout["rainbow"].start, layout["notes"].start)
        self._places = np.eye(partners, dtype=np.float32)

        def size(*names: str) -> int:
            return sum(layout.blocks[name].shape[-1] for name in names)

        self.features, half = config.width, (config.width + 1) // 2
        cards, board = self._hand * _CARD, self._board.stop - self._board.start
        self.layers = {
            "own_card": Linear(size("beliefs", "notes"), _CARD),
            "card": Linear(size("beliefs", "notes", "faces", "outlooks"), _CARD),
            "hand": Linear(cards + size("same_suit"), half),
            "place": Linear(partners, half, hidden=False),
            "body_0": Linear(cards + partners * half + board, config.width),
            **{f"body_{i}": Linear(config.width, config.width) for i in range(1, config.depth)},
            "spread": Linear(config.width, half),
            "own_head": Linear(config.width, 2 * self._hand, hidden=False),
            "hint_head": Linear(half, 2 * self._hand + ranks, hidden=False),
        }

    def forward(
        self, ops: Ops, observation: Values, memory: Values = None
    ) -> tuple[Values, Values]:
        beliefs, notes, faces, outlooks, same_suit = (
            self.layout.view(observation, name)
            for name in ("beliefs", "notes", "faces", "outlooks", "same_suit")
        )
        games, partners = same_suit.shape[:2]
        own = ops.relu(ops.linear("own_card", ops.concat([beliefs[:, 0], notes[:, 0]])))
        cards = ops.concat([beliefs[:, 1:], notes[:, 1:], faces, outlooks])
        cards = ops.relu(ops.linear("card", cards)).reshape(games, partners, -1)
        places = ops.linear("place", ops.constant(self._places))
        hands = ops.relu(ops.linear("hand", ops.concat([cards, same_suit])) + places)

        table = own.reshape(games, -1), hands.reshape(games, -1), observation[:, self._board]
        x = ops.relu(ops.linear("body_0", ops.concat(table)))
        for i in range(1, self.config.depth):
            x = x + ops.relu(ops.linear(f"body_{i}", x))

        hints = ops.linear("hint_head", ops.relu(hands + ops.linear("spread", x)[:, None]))
        hand = self._hand
        parts = hints[:, :, :hand], hints[:, :, hand : 2 * hand], hints[:, :, 2 * hand :]
        scores = [ops.linear("own_head", x), *(part.reshape(games, -1) for part in parts)]
        return self._hints.logits(ops, ops.concat(scores), observation), x
