"""A network of your own: a transformer over the `history` encoding.

python examples/transformer.py
hanalab eval runs/transformer --plugin examples/transformer.py
"""

import torch
from torch import nn

import hanalab
from hanalab.learning import Spec


@hanalab.register.network("transformer")
class Transformer(nn.Module):
    """Self-attention over a token for each entry of the table, and one for each move so far."""

    def __init__(self, spec: Spec, width: int = 32, depth: int = 1, heads: int = 2) -> None:
        super().__init__()
        self.layout, self.table = spec.layout, spec.layout["moves"].start
        tokens = self.table + spec.layout.blocks["moves"].shape[0]
        self.embedding = nn.Embedding(int(spec.layout.high) + 1, width, padding_idx=0)
        self.position = nn.Parameter(torch.randn(tokens, width))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, 2 * width, dropout=0, batch_first=True)
            for _ in range(depth)
        )
        self.features = 4 * width
        self.readout = nn.Sequential(nn.Linear(self.table * width, self.features), nn.ReLU())
        self.head = nn.Linear(self.features, spec.action_count)

    def forward(self, observation: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        ids = observation.long()
        table = self.embedding(ids[:, : self.table])
        moves = self.embedding(self.layout.view(ids, "moves")).sum(-2)  # Over a move's fields.
        x = torch.cat([table, moves], dim=1) + self.position
        for layer in self.layers:
            x = layer(x)
        features = self.readout(x[:, : self.table].flatten(1))
        return self.head(features), features


def main(steps: float = 1e6, preset: str = "small") -> hanalab.Run:
    overrides = {
        "rules.preset": preset,
        "encoding": "history,length=6",
        "network": {"kind": "transformer", "width": 32, "depth": 1},
        "ppo": {"num_envs": 256, "minibatch": 512, "entropy": 0.05},
        "budget.steps": steps,
        "evaluation.games": 1000,
    }
    return hanalab.train("hanabi-small/mappo", overrides, out="runs/transformer")


if __name__ == "__main__":
    print(f"{main().evaluation['mean']:.2f} of 10")
