"""A trained network as a policy. It runs on numpy alone."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from agents.learning.methods import sad as greedy_move
from agents.networks import make_network
from agents.networks.base import Network, NetworkConfig, NumpyOps
from agents.policies import archive
from game_core.errors import InputError
from game_core.game import make_game
from game_core.policy import Policy
from game_core.settings import Settings
from game_core.types import Array, Bools

POLICY_FILE = "policy.safetensors"
_WEIGHTS = "policy."  # A checkpoint is a policy file with more arrays, under other prefixes.


class TrainedOptions(Settings):
    greedy: bool | None = None


class _Description(Settings):
    game: str
    game_version: int
    rules: dict[str, Any]
    encoding: str
    network: NetworkConfig


class TrainedPolicy(Policy):
    """A network with its weights.

    Attributes:
        greedy: Whether it always makes its likeliest move. By default it does in a cooperative
            game, and not against an opponent, who could exploit that.
    """

    def __init__(
        self, network: Network, weights: Mapping[str, Array], greedy: bool | None = None
    ) -> None:
        super().__init__(network.game)
        if {name: array.shape for name, array in weights.items()} != network.weight_shapes():
            raise InputError("the weights do not fit the network")
        self.encoding = network.encoding
        self.network = network
        self.weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self.greedy = self.game.cooperative if greedy is None else greedy
        if network.memory:
            self.memory_dtype = np.dtype((np.float32, (network.memory,)))

    def mixing(self) -> Self:
        """A copy that shares its weights, and draws its moves from the network's probabilities."""
        twin = copy.copy(self)
        twin.greedy = False
        return twin

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        logits, _ = self.network.forward(
            NumpyOps(self.weights), self._see(observation, memory), memory
        )
        logits = np.where(action_mask, logits, -np.inf)
        logits -= logits.max(axis=1, keepdims=True)
        odds = (logits == 0).astype(np.float32) if self.greedy else np.exp(logits)
        return odds / odds.sum(axis=1, keepdims=True)

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        self._see(observation, memory)

    def _see(self, observation: Array, memory: Array) -> Array:
        """The network's input, which any memory takes in."""
        network, ops = self.network, NumpyOps(self.weights)
        if network.config.sad:
            extra = greedy_move.as_made(self.game.layout(self.encoding), observation)
            observation = np.concatenate([observation, extra], axis=1)
        inputs = observation.astype(np.float32, copy=False)
        if network.memory:
            memory[:] = network.remember(ops, network.impressions(ops, inputs), memory)
        return inputs

    def contents(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The header and arrays of its file."""
        description = _Description(
            game=self.game.name,
            game_version=self.game.version,
            rules=self.game.config.model_dump(mode="json"),
            encoding=self.encoding,
            network=self.network.config,
        )
        arrays = {_WEIGHTS + name: array for name, array in self.weights.items()}
        return {"policy": description.model_dump()}, arrays

    def save(self, path: Path) -> None:
        archive.write(path, *self.contents())

    @classmethod
    def load(cls, path: Path, options: Mapping[str, Any] | None = None) -> Self:
        """The policy in a policy file, a checkpoint or a run folder."""
        greedy = TrainedOptions.parse(options or {}).greedy
        if path.is_dir():
            if not (path / POLICY_FILE).exists():
                raise InputError(f"{path} holds no trained agent: it has no {POLICY_FILE}")
            path /= POLICY_FILE
        header, arrays = archive.read(path)
        weights = {
            name.removeprefix(_WEIGHTS): array
            for name, array in arrays.items()
            if name.startswith(_WEIGHTS)
        }
        try:
            saved = _Description.parse(header.get("policy", {}))
            game = make_game(saved.game, saved.rules)
            if saved.game_version > game.version:
                raise InputError(f"{game.name} version {saved.game_version} needs a newer hanalab")
            return cls(make_network(game, saved.encoding, saved.network), weights, greedy)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
