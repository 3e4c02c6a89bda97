"""The belief model of Off-Belief Learning (Hu et al. 2021): a hand, generated card by card."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from agents.learning.categorical import masked
from agents.learning.methods.beliefs import NUM_STEPS, LearntBelief, encoder
from agents.learning.settings import OffBeliefConfig
from agents.learning.spec import TrainingSpec
from agents.networks.base import Linear
from agents.policies.torch_backend import new_layer
from game_core.batch import Batch
from game_core.policy import Policy
from game_core.streams import sample
from game_core.types import Array, Bools
from hanabi_env import belief
from hanabi_env.records.ids import require_hanabi
from hanabi_env.state import MAX_CARDS

_MINIBATCHES = 8  # Of an update, each with all the steps of some games.


class Hands(NamedTuple):
    """The movers' hands, with any axes in front.

    Attributes:
        cards: One-hot, [slots, cards]. An empty slot is blank.
        options: How many of the copies that the mover cannot see fit each slot, [slots, cards].
    """

    cards: Tensor
    options: Tensor

    @classmethod
    def of(cls, games: Batch, device: torch.device) -> Self:
        game = require_hanabi(games.game)
        arrays = np.zeros((2, games.size, game.config.hand_size, MAX_CARDS), np.float32)
        belief.describe_hands(games.states, game.tables, *arrays)
        return cls(*torch.from_numpy(arrays).to(device))

    def left(self) -> Tensor:
        """The `options` of each slot, less the copies in the slots before it."""
        return (self.options - (self.cards.cumsum(-2) - self.cards)).clamp(min=0)


class Decoder(nn.Module):
    """The log-probability of each card in each slot, given the cards in the slots before it.

    Its logits are added to the log of the counts, so it starts near the belief of level 1, and
    gives nothing to a card that the hints or the cards in sight rule out.
    """

    def __init__(self, width: int, slots: int) -> None:
        super().__init__()
        self.by_slot = nn.Linear(width, slots * width)
        self.earlier = nn.Linear(slots * MAX_CARDS, width, bias=False)
        self.head = new_layer(Linear(width, MAX_CARDS, hidden=False))

    def forward(self, features: Tensor, hands: Hands) -> Tensor:
        left, slots = hands.left(), hands.cards.shape[-2]
        embeddings = self.earlier.weight.T.unflatten(0, (slots, MAX_CARDS))
        embedded = torch.einsum("nsc,scw->nsw", hands.cards, embeddings)
        hidden = self.by_slot(features).view_as(embedded) + embedded.cumsum(1) - embedded
        logits = self.head(hidden.relu()) + left.clamp(min=1).log()
        return masked(logits, left > 0).log_softmax(-1)


class AutoregressiveBelief(LearntBelief):
    """An LSTM follows the game from each seat, and a `Decoder` reads the mover's."""

    def __init__(self, policy: Policy, config: OffBeliefConfig, spec: TrainingSpec) -> None:
        self._game = require_hanabi(spec.game, "autoregressive beliefs")
        actor = encoder(spec, memory="plain")
        self._decoder = Decoder(actor.architecture.features, self._game.config.hand_size)
        model = nn.ModuleDict({"actor": actor, "decoder": self._decoder})
        super().__init__(policy, config, spec, model)
        self._watching = self._blank(self._games.batch)

    def update(self, progress: float) -> float:
        games, device, steps = self._games.batch, self._hardware.device, []
        for _ in range(NUM_STEPS):
            position = *self._seen(games), *Hands.of(games, device)
            self._move_on()
            steps.append((*position, torch.tensor(games.turn.done, device=device)))
        stacked, gains = [torch.stack(parts) for parts in zip(*steps, strict=True)], []
        for rows in np.array_split(np.arange(games.size), min(_MINIBATCHES, games.size)):
            seen, movers, cards, options, done = (x[:, rows] for x in stacked)
            features, self._watching[rows] = self._follow(seen, movers, self._watching[rows], done)
            hands = Hands(cards.flatten(0, 1), options.flatten(0, 1))
            learnt = (self._decoder(features, hands) * hands.cards).sum((1, 2)).mean()
            self._optimizer.step(-learnt, progress)
            counted = torch.xlogy(hands.cards, functional.normalize(hands.left(), p=1, dim=-1))
            gains.append(learnt.item() - counted.sum((1, 2)).mean().item())
        self._watching[games.turn.done] = 0
        return float(np.mean(gains))

    def attach(self, games: Batch) -> None:
        self._memory = self._blank(games)

    @torch.no_grad()
    def redraw(self, games: Batch, streams: Array) -> Array:
        seen, movers = self._seen(games)
        features, self._memory[:] = self._follow(seen[None], movers[None], self._memory)
        hands = Hands.of(games, self._hardware.device)
        drawn = np.empty(hands.cards.zero_().shape[:2], np.int64)
        for slot in range(drawn.shape[1]):
            chances = self._decoder(features, hands)[:, slot].exp()
            drawn[:, slot] = sample(chances.cpu().numpy(), streams)
            hands.cards[np.arange(games.size), slot, drawn[:, slot]] = 1
        states = games.states.repeat(1)
        belief.deal_hands(states, self._game.tables, drawn, streams)
        return states

    def forget(self, done: Bools) -> None:
        self._memory[done] = 0

    def _variables(self) -> dict[str, Array]:
        return {"watching": self._watching, "recalled": self._memory}

    def _blank(self, games: Batch) -> Array:
        shape = games.size, self._game.players, self._actor.architecture.state_size
        return np.zeros(shape, np.float32)

    def _seen(self, games: Batch) -> tuple[Tensor, Tensor]:
        """Every seat's observation, and the movers."""
        seen = np.stack([games.observe(seat) for seat in range(self._game.players)], axis=1)
        device = self._hardware.device
        return torch.from_numpy(seen).to(device), torch.tensor(games.turn.seat, device=device)

    def _follow(
        self, seen: Tensor, movers: Tensor, memory: Array, done: Tensor | None = None
    ) -> tuple[Tensor, Array]:
        """The movers' features at some steps of [time, game], flattened, and the last memory."""
        backend, rows = self._actor.backend, torch.arange(movers.numel(), device=movers.device)

        def of_mover(x: Tensor) -> Tensor:
            return x.flatten(0, 1)[rows, movers.flatten()]

        with self._hardware.autocast():
            inputs = backend.inputs(seen)
            states = self._actor.unroll(inputs, torch.from_numpy(memory).to(seen.device), done)
            _, features = backend([*map(of_mover, inputs)], of_mover(states))
        return features.float(), states[-1].float().numpy(force=True)
