"""A network's weights in torch, and the heads that only training uses."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from agents.networks.base import NORM_EPSILON, Linear, Network
from agents.policies.trained import TrainedPolicy
from game_core.types import Array

_ILLEGAL = -1e4  # A logit. Unlike minus infinity, it leaves the entropy a number.
SMALL_START = 0.01


class Position(NamedTuple):
    """What a model is shown of some games.

    The axis of views has one entry for each seat, or else just the mover's.

    Attributes:
        observations: [games, views, size].
        action_masks, privileged, movers: Of the seat to move.
        memories: The network's, with these observations taken in, [games, views, size].
    """

    observations: Tensor
    action_masks: Tensor
    privileged: Tensor
    movers: Tensor
    memories: Tensor

    def of_mover(self, by_view: Tensor) -> Tensor:
        if by_view.shape[1] == 1:
            return by_view.squeeze(1)
        return by_view[torch.arange(len(by_view), device=by_view.device), self.movers]


def linear(layer: Linear, generator: torch.Generator, scale: float = 1) -> nn.Linear:
    """Torch's usual initial weights, but from a generator of our own."""
    module = nn.utils.skip_init(nn.Linear, layer.inputs, layer.outputs)
    for parameter in module.parameters():
        bound = scale * layer.inputs**-0.5
        nn.init.uniform_(parameter, -bound, bound, generator)
    return module


def masked(logits: Tensor, action_masks: Tensor) -> Tensor:
    return torch.where(action_masks, logits.float(), _ILLEGAL)


class Actor(nn.Module):
    """A `Network` with trainable weights. It is the network's `Ops` for torch."""

    def __init__(self, network: Network, generator: torch.Generator) -> None:
        super().__init__()
        self.network = network
        self.layers = nn.ModuleDict(
            {
                name: linear(layer, generator, 1 if layer.hidden else SMALL_START)
                for name, layer in network.layers.items()
            }
        )

    def linear(self, layer: str, x: Tensor) -> Tensor:
        return self.layers[layer](x)

    def relu(self, x: Tensor) -> Tensor:
        # In place, the gradient of a view would pass through copies of the whole tensor.
        return x.relu() if x.requires_grad and x.dim() > 2 else x.relu_()

    def sigmoid(self, x: Tensor) -> Tensor:
        return x.sigmoid()

    def tanh(self, x: Tensor) -> Tensor:
        return x.tanh()

    def normalize(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], eps=NORM_EPSILON)

    def take(self, x: Tensor, indices: Array) -> Tensor:
        wanted = self.constant(indices).flatten().expand(*x.shape[:-1], -1)
        return x.gather(-1, wanted).unflatten(-1, indices.shape)

    def split(self, x: Tensor, parts: int) -> Sequence[Tensor]:
        return x.chunk(parts, dim=-1)

    def concat(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), dim=-1)

    def constant(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=next(self.parameters()).device)

    def logits(self, observation: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The network's own outputs, and the features behind them."""
        return self.network.forward(self, _as_numbers(observation), memory)

    def forward(
        self, observation: Tensor, action_mask: Tensor, memory: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The log-probability of each move, and the features behind them."""
        logits, features = self.logits(observation, memory)
        return masked(logits, action_mask).log_softmax(-1), features

    def unroll(self, observations: Tensor, memory: Tensor, done: Tensor | None = None) -> Tensor:
        """The memory after each of some observations, [time, games, views, size].

        It starts from `memory`, and is blanked between a move that is `done` and the next game.
        """
        if not self.network.memory:
            return memory.expand(len(observations), *memory.shape)
        memories = []
        for t, impressions in enumerate(self.network.impressions(self, _as_numbers(observations))):
            if t and done is not None:
                memory = memory * ~done[t - 1, :, None, None]
            memories.append(memory := self.network.remember(self, impressions, memory))
        return torch.stack(memories)

    def hidden_matrices(self) -> list[Tensor]:
        layers: Mapping[str, Linear] = self.network.layers
        return [self.layers.get_parameter(f"{n}.weight") for n in layers if layers[n].hidden]

    def policy(self) -> TrainedPolicy:
        weights = {name: w.cpu().numpy() for name, w in self.layers.state_dict().items()}
        return TrainedPolicy(self.network, weights)


def _as_numbers(observation: Tensor) -> Tensor:
    """Bits in the type in which they will be multiplied, which spares a second conversion."""
    if observation.is_floating_point():
        return observation
    device = observation.device.type
    reduced = torch.is_autocast_enabled(device)
    return observation.to(torch.get_autocast_dtype(device) if reduced else torch.float32)


class Model(nn.Module, ABC):
    """An actor with what one method of training adds to it.

    Attributes:
        views: How many seats' observations it reads in each position.
        accounts: How many values it estimates there.
        guess: A head that guesses the facts hidden from the mover, if any. It gives the features
            something to learn from on every step.
    """

    views: int
    accounts: int
    guess: nn.Linear | None

    def __init__(self, network: Network, generator: torch.Generator) -> None:
        super().__init__()
        self.actor = Actor(network, generator)

    def add_guess(self, weight: float, generator: torch.Generator) -> None:
        network = self.actor.network
        layer = Linear(network.features, network.game.privileged_layout.size)
        self.guess = linear(layer, generator, SMALL_START) if weight else None

    @abstractmethod
    def decide(self, position: Position, progress: float) -> tuple[Tensor, Tensor]:
        """The probability of each move while exploring, and the values, [games, accounts]."""
