"""The network for Hanabi's `cards` encoding."""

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
        partners, ranks, hand = self.layout.blocks["rank_touches"].shape
        self._outputs = 2 * hand, partners * hand, partners * hand, partners * ranks
        self.layers["head"] = Linear(config.width, sum(self._outputs), hidden=False)

    def forward(self, ops: Ops, observation: Values) -> tuple[Values, Values]:
        head, features = super().forward(ops, observation)
        parts = []
        for size in self._outputs:
            parts.append(head[:, :size])
            head = head[:, size:]
        own_cards, color_slots, rank_slots, ranks = parts
        color_hints = _sum_touched(self.layout.view(observation, "color_touches"), color_slots)
        rank_hints = _sum_touched(self.layout.view(observation, "rank_touches"), rank_slots) + ranks
        return ops.concat([own_cards, color_hints, rank_hints]), features


def _sum_touched(touches: Values, scores: Values) -> Values:
    games, partners, _, hand = touches.shape
    return (touches * scores.reshape(games, partners, 1, hand)).sum(-1).reshape(games, -1)
