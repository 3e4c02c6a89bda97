"""Any network with its weights in torch: what training updates, and how a plug-in's plays."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from agents.networks import Architecture
from agents.networks.base import NORM_EPSILON, Embedding, Inputs, Linear, PortableNetwork
from agents.policies import fused
from game_core.types import Array, Floats

SMALL_START = 0.01
_EMBEDDING_START = 0.2


class TorchBackend(nn.Module, ABC):
    """Its inputs are the architecture's `columns` of some observations.

    Attributes:
        network: The module that holds the weights, under the names that a policy file gives them.
    """

    network: nn.Module

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self._constants: dict[object, tuple[Array, Tensor]] = {}

    @abstractmethod
    def forward(self, inputs: Inputs, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The logits and the features. A recurrent `state` has already taken the inputs in."""

    @abstractmethod
    def project(self, inputs: Inputs) -> Tensor:
        """The RNN's input projection, of a whole sequence at once."""

    @abstractmethod
    def step(self, projection: Tensor, state: Tensor) -> Tensor:
        """One step of the RNN."""

    @abstractmethod
    def hidden_matrices(self) -> list[Tensor]:
        """The weights that Muon trains."""

    def inputs(self, observations: Tensor) -> Inputs:
        """The architecture's `columns` of whole observations."""
        return [observations[..., self.constant(part)] for part in self.architecture.columns]

    def constant(self, array: Array) -> Tensor:
        device = next(self.network.parameters()).device
        dtype = fused.product_dtype(device) if array.dtype.kind == "f" else None
        if (key := (id(array), device, dtype)) not in self._constants:
            # The array is kept too, so that no other takes its id.
            self._constants[key] = array, torch.as_tensor(array, dtype=dtype, device=device)
        return self._constants[key][1]

    def prepare_for_compiling(self) -> None:
        """Rid its forward pass of what `torch.compile` cannot trace."""

    def weights(self) -> dict[str, Array]:
        return {name: x.cpu().numpy().copy() for name, x in self.network.state_dict().items()}

    def load(self, weights: Mapping[str, Array]) -> None:
        self.network.load_state_dict({name: torch.tensor(x) for name, x in weights.items()})

    @torch.no_grad()
    def outputs(self, inputs: Sequence[Floats], state: Array) -> tuple[Floats, Floats]:
        recalled = torch.tensor(state) if self.architecture.state_size else None
        logits, features = self([*map(torch.from_numpy, inputs)], recalled)
        return logits.float().numpy(), features.float().numpy()

    @torch.no_grad()
    def next_state(self, inputs: Sequence[Floats], state: Array) -> Floats:
        return self.step(
            self.project([*map(torch.from_numpy, inputs)]), torch.tensor(state)
        ).numpy()


def in_torch(architecture: Architecture) -> TorchBackend:
    """The network with new weights, from torch's global generator."""
    return (_Portable if architecture.is_portable else _Module)(architecture)


def _new_table(layer: Embedding) -> nn.Embedding:
    rows = _EMBEDDING_START * torch.randn(layer.rows, layer.width)
    return nn.Embedding.from_pretrained(rows, freeze=False)


def new_layer(layer: Linear) -> nn.Linear:
    module = nn.Linear(layer.inputs, layer.outputs)
    if not layer.hidden:
        with torch.no_grad():
            for parameter in module.parameters():
                parameter.mul_(SMALL_START)
    return module


class _Portable(TorchBackend):
    """It is the network's `Ops` for torch."""

    network: nn.ModuleDict

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self._body: PortableNetwork = architecture.body
        self.network = nn.ModuleDict()
        for name, layer in self._body.layers.items():
            self.network[name] = (
                new_layer(layer) if isinstance(layer, Linear) else _new_table(layer)
            )

    def forward(self, inputs: Inputs, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        return self._body.forward(self, _as_numbers(inputs), state)

    def project(self, inputs: Inputs) -> Tensor:
        return self._body.project(self, _as_numbers(inputs))

    def step(self, projection: Tensor, state: Tensor) -> Tensor:
        return self._body.step(self, projection, state)

    def hidden_matrices(self) -> list[Tensor]:
        hidden = (name for name, layer in self._body.layers.items() if layer.hidden)
        return [self.network.get_parameter(f"{name}.weight") for name in hidden]

    def prepare_for_compiling(self) -> None:
        """The network's constants become tensors, in a copy of it. One pass finds them."""
        weight, architecture = next(self.parameters()), self.architecture
        sizes = architecture.observation_size, architecture.state_size
        observation, state = (weight.new_zeros(1, size) for size in sizes)
        self(self.inputs(observation), state)
        tensors = {id(array): tensor for array, tensor in self._constants.values()}
        self._body = copy.deepcopy(self._body, tensors)

    def constant(self, array: Array | Tensor) -> Tensor:
        if not isinstance(array, Tensor):
            return super().constant(array)
        return array.to(fused.product_dtype(array.device)) if array.is_floating_point() else array

    def linear(self, layer: str, *parts: Tensor) -> Tensor:
        return fused.linear(self._layer(layer), *parts)

    def dense(self, layer: str, *parts: Tensor, per_item: Tensor | None = None) -> Tensor:
        return fused.linear(self._layer(layer), *parts, relu=True, per_item=per_item)

    def relu(self, x: Tensor, per_game: Tensor | None = None) -> Tensor:
        return x.relu() if per_game is None else fused.shared_relu(x, per_game)

    def table(self, layer: str) -> Tensor:
        return self.network.get_parameter(f"{layer}.weight")

    def bag(self, rows: Tensor, indices: Array) -> Tensor:
        return fused.bag(rows, indices)

    def sigmoid(self, x: Tensor) -> Tensor:
        return x.sigmoid()

    def tanh(self, x: Tensor) -> Tensor:
        return x.tanh()

    def normalize(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], eps=NORM_EPSILON)

    def take(self, x: Tensor, indices: Array) -> Tensor:
        wanted = self.constant(indices).flatten().expand(*x.shape[:-1], -1)
        return x.gather(-1, wanted).unflatten(-1, indices.shape)

    def pick(self, x: Tensor, indices: Array) -> Tensor:
        wanted = torch.as_tensor(indices.ravel(), device=x.device)
        return x.index_select(0, wanted).unflatten(0, indices.shape)

    def scatter(self, x: Tensor, indices: Array, size: int) -> Tensor:
        return x.new_zeros(size).scatter(0, torch.as_tensor(indices, device=x.device), x)

    def split(self, x: Tensor, sizes: Sequence[int]) -> Sequence[Tensor]:
        return x.split(list(sizes), dim=-1)

    def concat(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), dim=-1)

    def to_numpy(self, x: Tensor) -> Floats:
        return x.float().numpy(force=True)

    def _layer(self, name: str) -> nn.Linear:
        return cast(nn.Linear, self.network[name])


class _Module(TorchBackend):
    """A plug-in's own module, which is given float32."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.network = architecture.body.new_module()
        sizes = architecture.action_count, architecture.features, architecture.body.own_state_size
        self._sizes = list(sizes)

    def forward(self, inputs: Inputs, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        if not self.architecture.state_size:
            return self.network(inputs[0].float())
        assert state is not None
        logits, features, _ = state.split(self._sizes, dim=-1)
        return logits, features

    def project(self, inputs: Inputs) -> Tensor:
        return inputs[0].float()

    def step(self, projection: Tensor, state: Tensor) -> Tensor:
        own = state.flatten(0, -2).split(self._sizes, dim=-1)[-1].contiguous()
        outputs = self.network(projection.flatten(0, -2), own)
        return torch.cat([output.float() for output in outputs], dim=-1).view_as(state)

    def hidden_matrices(self) -> list[Tensor]:
        """Those of its linear, attention and recurrent layers, but for what looks like a head."""
        kinds = nn.Linear, nn.MultiheadAttention, nn.RNNBase, nn.RNNCellBase
        layers = (module for module in self.network.modules() if isinstance(module, kinds))
        weights = (weight for layer in layers for weight in layer.parameters(recurse=False))
        heads = 1, self.architecture.action_count
        return [weight for weight in weights if weight.dim() == 2 and len(weight) not in heads]


def _as_numbers(inputs: Inputs) -> Inputs:
    """In the type in which they will be multiplied, which spares later conversions."""
    dtype = fused.product_dtype(inputs[0].device)
    return [part.to(dtype) for part in inputs]
