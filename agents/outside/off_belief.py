"""The published weights of Off-Belief Learning, in JaxMARL's translation to Flax, as a policy."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors.numpy

from agents.networks import NetworkConfig, make_network
from agents.networks.hanabi.public_lstm import PRIVATE_DEPTH
from agents.networks.lstm import GATES
from agents.policies.trained import TrainedPolicy
from game_core.errors import InputError, located
from game_core.files import read_bytes
from game_core.types import Array
from hanabi_env.game import Hanabi

ENCODING = "canonical_v0"
MAX_BYTES = 10**9


def convert(path: Path) -> tuple[TrainedPolicy, list[str]]:
    """The policy in a file, and the names of the arrays that playing has no use for."""
    try:
        arrays = safetensors.numpy.load(read_bytes(path, MAX_BYTES))
    except (KeyError, TypeError, safetensors.SafetensorError) as error:
        raise InputError(
            f"{path} is not a safetensors file that numpy can read ({error}); the authors' own "
            "files are pickles, which hanalab never opens: take those of mttga/obl-r2d2-flax"
        ) from None
    parameters = _Parameters(arrays)
    with located(f"{path} holds no Off-Belief agent in JaxMARL's form"):
        return _policy(parameters), sorted(parameters.unused)


class _Parameters:
    """Flax's tree of parameters, which JaxMARL saves with commas between the keys."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        self.unused = {name.removeprefix("params,"): array for name, array in arrays.items()}

    def take(self, name: str, ndim: int) -> Array:
        if (array := self.unused.pop(name, None)) is None:
            raise InputError(f"it has no array {name!r}")
        if array.ndim != ndim or array.dtype.kind != "f" or not np.isfinite(array).all():
            raise InputError(f"{name!r} must be finite floats in {ndim} dimensions")
        return array

    def dense(self, *modules: str, bias: bool = True) -> tuple[Array, Array]:
        """The weight and bias of one linear layer with the outputs of all these modules."""
        kernels = [self.take(f"{module},kernel", 2).T for module in modules]
        if len({kernel.shape for kernel in kernels}) > 1:
            raise InputError(f"the kernels of {', '.join(map(repr, modules))} differ in shape")
        weight = np.concatenate(kernels)
        if not bias:
            return weight, np.zeros(len(weight), weight.dtype)
        return weight, np.concatenate([self.take(f"{module},bias", 1) for module in modules])


def _policy(parameters: _Parameters) -> TrainedPolicy:
    layers = dict(_layers(parameters))
    width, inputs = layers["private_0"][0].shape
    games = (Hanabi.create(players=players) for players in range(2, 6))
    game = next((game for game in games if game.layout(ENCODING).size == inputs), None)
    if game is None:
        raise InputError(f"no standard game has an observation of its {inputs} inputs")
    depth = sum(name.endswith("_state") for name in layers)
    config = NetworkConfig.parse({"kind": "public_lstm", "width": width, "lstm_layers": depth})
    weights = {
        f"{name}.{part}": array
        for name, arrays in layers.items()
        for part, array in zip(("weight", "bias"), arrays, strict=True)
    }
    return TrainedPolicy(make_network(game, ENCODING, config), weights)


def _layers(parameters: _Parameters) -> Iterator[tuple[str, tuple[Array, Array]]]:
    for i in range(PRIVATE_DEPTH):
        yield f"private_{i}", parameters.dense(f"priv_net_dense_{i}")
    yield "public", parameters.dense("publ_net_dense_0")
    i = 0
    while i == 0 or any(name.startswith("lstm,") for name in parameters.unused):
        # Flax has a module for each gate, and a bias only on the side of the state.
        inputs, states = ([f"lstm,l{i},{side}{gate}" for gate in GATES] for side in "ih")
        yield f"lstm_{i}_input", parameters.dense(*inputs, bias=False)
        yield f"lstm_{i}_state", parameters.dense(*states)
        i += 1
    weight, bias = parameters.dense("fc_a")
    yield "head", (weight[:-1], bias[:-1])  # The last output is "no move", for seats that wait.
