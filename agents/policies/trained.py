"""A trained network as a policy. A built-in network plays on numpy alone."""

import copy
import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, Self

import numpy as np

from agents.networks import Architecture, NetworkConfig, make_network
from agents.policies import archive
from agents.policies.critic import Critic, CriticConfig
from agents.policies.inputs import Gather
from agents.policies.numpy_backend import NumpyBackend
from game_core.checked_policy import CheckedPolicy
from game_core.errors import InputError, located
from game_core.files import target_path, user_path
from game_core.game import Game, make_game
from game_core.policy import Policy
from game_core.registry import PluginRecord, records_of
from game_core.settings import Settings
from game_core.types import Array, Bools, Floats

POLICY_FILE = "policy.safetensors"
# A checkpoint is a policy file with more arrays, under other prefixes.
_WEIGHTS, _CRITIC = "policy.", "critic."


class TrainedOptions(Settings):
    greedy: bool | None = None


class _Description(Settings):
    game: str
    game_version: int
    rules: dict[str, Any]
    encoding: str
    network: NetworkConfig
    plugins: tuple[PluginRecord, ...] = ()
    critic: CriticConfig | None = None


class _Backend(Protocol):
    def outputs(self, inputs: Sequence[Floats], state: Array) -> tuple[Floats, Floats]: ...

    def next_state(self, inputs: Sequence[Floats], state: Array) -> Floats: ...


class TrainedPolicy(CheckedPolicy):
    """A network with its weights.

    Attributes:
        greedy: Whether it always makes its likeliest move. By default it does in a cooperative
            game, and not against an opponent, who could exploit that.
        critic: The one that it was trained with, if that was in plain self-play.
    """

    def __init__(
        self,
        network: Architecture,
        weights: Mapping[str, Array],
        greedy: bool | None = None,
        critic: Critic | None = None,
    ) -> None:
        super().__init__(network.game)
        _require_fit(network, weights)
        self.encoding = network.encoding
        self.network = network
        self.weights = _in_float32(weights)
        self.critic = critic and Critic(critic.config, _in_float32(critic.weights))
        self.greedy = self.game.cooperative if greedy is None else greedy
        if network.state_size:
            self.memory_dtype = np.dtype((np.float32, (network.state_size,)))
            self.watches_endings = True
        self._gather, self._backend = Gather(network.sources()), _backend(network, self.weights)

    def mixing(self) -> Self:
        """A copy that shares its weights, and draws its moves from the network's probabilities."""
        twin = copy.copy(self)
        twin.greedy = False
        return twin

    def for_game(self, game: Game) -> Self:
        """The same weights under other rules, if they fit the network that those call for."""
        network = make_network(game, self.encoding, self.network.config)
        return type(self)(network, self.weights, self.greedy)

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        logits, _ = self._backend.outputs(self._see(observation, memory), memory)
        logits = np.where(action_mask, logits, -np.inf)
        logits -= logits.max(axis=1, keepdims=True)
        weights = (logits == 0).astype(np.float32) if self.greedy else np.exp(logits)
        return weights / weights.sum(axis=1, keepdims=True)

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        self._see(observation, memory)

    def carry_over(self, memory: Array) -> Array:
        return memory

    @property
    def has_value_head(self) -> bool:
        return self.critic is not None and self.critic.config.kind == "value_head"

    def values(self, observation: Array, privileged: Floats, memory: Array) -> Floats:
        """The value head's estimate of each mover's reward to come. `memory` stays as it is."""
        if not (self.critic and self.has_value_head):
            raise InputError("this agent has no value head")
        memory = memory.copy()
        _, features = self._backend.outputs(self._see(observation, memory), memory)
        return self.critic.values(features, privileged)[:, 0]

    def _see(self, observation: Array, memory: Array) -> Sequence[Floats]:
        """The network's inputs, which any memory takes in."""
        inputs = self._gather(observation)
        if self.network.state_size:
            memory[:] = self._backend.next_state(inputs, memory)
        return inputs

    def contents(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The header and arrays of its file."""
        description = _Description(
            game=self.game.name,
            game_version=self.game.version,
            rules=self.game.config.model_dump(mode="json"),
            encoding=self.encoding,
            network=self.network.config,
            plugins=tuple(records_of(self.network.parts())),
            critic=self.critic.config if self.critic else None,
        )
        arrays = {_WEIGHTS + name: array for name, array in self.weights.items()}
        if self.critic:
            arrays |= {_CRITIC + name: array for name, array in self.critic.weights.items()}
        return {"policy": description.model_dump(mode="json")}, arrays

    def save(self, path: str | os.PathLike[str]) -> None:
        archive.write(target_path(path), *self.contents())

    @classmethod
    def load(cls, path: str | os.PathLike[str], options: Mapping[str, Any] | None = None) -> Self:
        """The policy in a policy file, a checkpoint or a run folder."""
        path, greedy = user_path(path), TrainedOptions.parse(options or {}).greedy
        if path.is_dir():
            if not (path / POLICY_FILE).exists():
                raise InputError(f"{path} holds no trained agent: it has no {POLICY_FILE}")
            path /= POLICY_FILE
        header, arrays = archive.read(path)
        with located(path):
            saved = _Description.parse(header.get("policy", {}))
            for plugin in saved.plugins:
                plugin.report_change(path)
            game = make_game(saved.game, saved.rules)
            if saved.game_version > game.version:
                raise InputError(f"{game.name} version {saved.game_version} needs a newer hanalab")
            config = saved.network.of_format_1(game.layout(saved.encoding))
            network = make_network(game, saved.encoding, config)
            critic = Critic(saved.critic, _under(_CRITIC, arrays)) if saved.critic else None
            return cls(network, _under(_WEIGHTS, arrays), greedy, critic)


def soft_policy(policy: Policy) -> Policy:
    """A policy in which a network plays by its probabilities, behind any wrappers too."""
    if isinstance(policy, TrainedPolicy):
        return policy.mixing()
    inner = {name: soft_policy(x) for name, x in vars(policy).items() if isinstance(x, Policy)}
    if inner:
        vars(policy := copy.copy(policy)).update(inner)
    return policy


def _under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {name.removeprefix(prefix): x for name, x in arrays.items() if name.startswith(prefix)}


def _in_float32(weights: Mapping[str, Array]) -> dict[str, Array]:
    return {n: x.astype(np.float32 if x.dtype.kind == "f" else x.dtype) for n, x in weights.items()}


def _require_fit(network: Architecture, weights: Mapping[str, Array]) -> None:
    given, needed = {name: array.shape for name, array in weights.items()}, network.weight_shapes()
    for name in sorted(given.keys() | needed.keys()):
        if given.get(name) != needed.get(name):
            raise InputError(
                f"the weights do not fit the network {network.config.kind!r}: {name} is "
                f"{given.get(name, 'absent')} in them, and {needed.get(name, 'absent')} in it"
            )


def _backend(network: Architecture, weights: Mapping[str, Array]) -> _Backend:
    if network.is_portable:
        return NumpyBackend(network.body, weights)
    import torch

    from agents.policies.torch_backend import in_torch

    with torch.random.fork_rng(devices=[]):
        backend = in_torch(network)
    backend.load(weights)
    return backend.eval()
