"""The network in training, and the heads that an algorithm adds to it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from agents.learning.categorical import masked, probabilities
from agents.learning.returns import from_mover
from agents.learning.settings import Progress
from agents.networks import Architecture
from agents.networks.base import Inputs
from agents.policies import fused
from agents.policies.critic import HEAD_WIDTH, Critic, CriticConfig
from agents.policies.torch_backend import in_torch
from agents.policies.trained import TrainedPolicy
from game_core.errors import InputError


def of_mover(by_observer: Tensor, movers: Tensor) -> Tensor:
    """The mover's part of [games, observers, ...]. A lone observer is the mover."""
    if by_observer.shape[1] == 1:
        return by_observer.squeeze(1)
    return by_observer[torch.arange(len(by_observer), device=by_observer.device), movers]


def is_mover(movers: Tensor, observers: int) -> Tensor:
    """Which observer is the mover, with a last axis of observers."""
    return (movers % observers)[..., None] == torch.arange(observers, device=movers.device)


class ObservationBatch(NamedTuple):
    """What a model is shown of some games.

    The axis of observers has an entry for each seat, or else just the mover's.

    Attributes:
        inputs: The network's, each [games, observers, ...].
        action_masks, privileged, movers: Of the seat to move.
        states: The network's hidden states, with these observations taken in,
            [games, observers, size].
        context: What only a critic may read, in a population or with several games an episode:
            which of the later games it is, and then which members are guests at the table.
    """

    inputs: Inputs
    action_masks: Tensor
    privileged: Tensor
    movers: Tensor
    states: Tensor
    context: Tensor | None = None

    def of_mover(self, by_observer: Tensor) -> Tensor:
        return of_mover(by_observer, self.movers)

    def map(self, function: Callable[[Tensor], Tensor]) -> "ObservationBatch":
        others: list[Any] = [x if x is None else function(x) for x in self[1:]]
        return ObservationBatch([*map(function, self.inputs)], *others)

    def rows(self, games: Tensor) -> "ObservationBatch":
        return self.map(lambda tensor: tensor.index_select(0, games))


class Output(NamedTuple):
    """What a model makes of an `ObservationBatch`.

    Attributes:
        logits: The mover's, for legal and illegal actions alike.
        values: [games, value heads], in float32.
        features: The mover's.
    """

    logits: Tensor
    values: Tensor
    features: Tensor


class Endings(NamedTuple):
    """The last positions of the games after which an episode goes on.

    Attributes:
        inputs: The network's, each [time, games, observers, ...].
        happened: Whether that move ended such a game, [time, games].
    """

    inputs: Inputs
    happened: Tensor


class Actor(nn.Module):
    """A network with weights to train, new from torch's global generator."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, self.backend = architecture, in_torch(architecture)

    @classmethod
    def frozen(cls, policy: object) -> Self:
        """A trained agent in torch, with weights that take no gradient."""
        if not isinstance(policy, TrainedPolicy):
            raise InputError(f"expected a trained network, not {type(policy).__name__}")
        actor = cls(policy.network)
        actor.backend.load(policy.weights)
        return actor.requires_grad_(False).eval()

    def forward(
        self, observation: Tensor, action_mask: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The log-probability of each action, and the features behind them."""
        if observation.shape[-1] != self.architecture.observation_size:
            raise InputError(
                f"this network reads {self.architecture.encoding}, which has "
                f"{self.architecture.observation_size} features, not {observation.shape[-1]}"
            )
        logits, features = self.backend(self.backend.inputs(observation), state)
        return masked(logits, action_mask).log_softmax(-1), features

    def recall(self, inputs: Inputs, state: Tensor) -> Tensor:
        """The hidden state, one position on."""
        return self.unroll([part[None] for part in inputs], state)[0]

    def unroll(
        self,
        inputs: Inputs,
        state: Tensor,
        done: Tensor | None = None,
        endings: Endings | None = None,
    ) -> Tensor:
        """The hidden state after each of some inputs, [time, games, observers, ...].

        It starts from `state`, and is blanked between a move that is `done` and the next episode.
        Between the games of one episode, it takes the `endings` in.
        """
        if not self.architecture.state_size:
            return state.expand(len(inputs[0]), *state.shape)
        states, last = [], self.backend.project(endings.inputs).unbind() if endings else ()
        for t, projection in enumerate(self.backend.project(inputs)):
            if t and endings:
                after = self.backend.step(last[t - 1], state)
                state = torch.where(endings.happened[t - 1, :, None, None], after, state)
            if t and done is not None:
                state = state * ~done[t - 1, :, None, None]
            states.append(state := self.backend.step(projection, state))
        return torch.stack(states)

    def policy(self, critic: Critic | None = None) -> TrainedPolicy:
        """A copy that plays."""
        return TrainedPolicy(self.architecture, self.backend.weights(), critic=critic)


class ContextHead(nn.Linear):
    """A further value head for each feature of `ObservationBatch.context`. All start at 0."""

    def __init__(self, features: int, heads: int, size: int) -> None:
        super().__init__(features, heads * size)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def values(self, features: Tensor, context: Tensor | None) -> Tensor:
        """[games, ..., heads], from features of [games, ..., width]."""
        assert context is not None
        each = self(features).unflatten(-1, (-1, context.shape[1]))
        return torch.einsum("g...c,gc->g...", each, context)


class Model(nn.Module, ABC):
    """An actor, with the heads that an on-policy algorithm adds to it.

    Attributes:
        observers: How many seats' observations it reads in each position: 1, or all.
        value_heads: How many values it estimates there.
        critic_config: What its other weights are, if a policy file should keep them.
    """

    observers: int
    value_heads: int
    critic_config: CriticConfig | None = None

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.actor = Actor(architecture)
        self.context: ContextHead | None = None

    def add_context(self, size: int) -> None:
        """Prepare its critic for an `ObservationBatch.context`. By default it ignores that."""

    @abstractmethod
    def forward(self, batch: ObservationBatch) -> Output: ...

    @abstractmethod
    def explore(self, batch: ObservationBatch, progress: Progress) -> tuple[Tensor, Tensor]:
        """The probability of each action while collecting, and the values to bootstrap from."""


class ActorCritic(Model):
    """An actor whose features also feed a critic.

    The critic values each seat's reward to come, from the mover on; a team has one value. With
    `privileged` it also reads what is hidden from the mover, which lowers its variance.
    """

    def __init__(
        self, architecture: Architecture, value_scale: float = 1, privileged: bool = True
    ) -> None:
        super().__init__(architecture)
        game, hidden = architecture.game, architecture.game.privileged_layout.size
        self.observers = game.players if architecture.state_size else 1
        self.value_heads = 1 if game.cooperative else game.players
        self.value_scale = value_scale
        self.critic_config = CriticConfig(kind="value_head", value_scale=value_scale)
        self.critic = nn.Linear(architecture.features, HEAD_WIDTH)
        self.value = nn.Linear(HEAD_WIDTH, self.value_heads)
        self.privileged = nn.Linear(hidden, HEAD_WIDTH) if privileged and hidden else None

    def forward(self, batch: ObservationBatch) -> Output:
        inputs = [batch.of_mover(part) for part in batch.inputs]
        logits, features = self.actor.backend(inputs, batch.of_mover(batch.states))
        hidden = fused.linear(self.critic, features, relu=self.privileged is None)
        if self.privileged is not None:
            privileged = fused.linear(self.privileged, batch.privileged)
            hidden = fused.shared_relu(hidden[:, None], privileged).squeeze(1)
        return Output(logits, self._values(hidden, batch), features)

    def add_context(self, size: int) -> None:
        self.context = ContextHead(HEAD_WIDTH, self.value.out_features, size)

    def _values(self, hidden: Tensor, batch: ObservationBatch) -> Tensor:
        # Bfloat16 would round a value near 20 to the nearest eighth of a point.
        with torch.autocast(hidden.device.type, enabled=False):
            values = self.value(hidden := hidden.float())
            if self.context:
                values = values + self.context.values(hidden, batch.context)
            return values * self.value_scale

    def explore(self, batch: ObservationBatch, progress: Progress) -> tuple[Tensor, Tensor]:
        logits, values, _ = self(batch)
        return probabilities(logits, batch.action_masks), values


class DecentralizedActorCritic(ActorCritic):
    """Every seat values every position by its own observation, as independent learners do."""

    def __init__(self, architecture: Architecture, value_scale: float = 1) -> None:
        super().__init__(architecture, value_scale, privileged=False)
        self.observers = self.value_heads = architecture.game.players
        self.critic_config, self.value = None, nn.Linear(HEAD_WIDTH, 1)

    def forward(self, batch: ObservationBatch) -> Output:
        inputs, shape = [part.flatten(0, 1) for part in batch.inputs], batch.states.shape[:2]
        logits, features = self.actor.backend(inputs, batch.states.flatten(0, 1))
        hidden = fused.linear(self.critic, features, relu=True).unflatten(0, shape)
        values = self._values(hidden, batch)[..., 0]
        logits, features = (batch.of_mover(x.unflatten(0, shape)) for x in (logits, features))
        return Output(logits, from_mover(values, batch.movers), features)
