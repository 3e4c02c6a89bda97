"""Trained networks that play without learning, at games on a GPU."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.learning.categorical import masked
from agents.learning.model import Actor, of_mover
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.host import HostAgents
from game_core.streams import Use, pick_for_movers
from game_core.types import Array, Ints


class FrozenNetworks:
    """`HostAgents` for trained networks, in fixed shapes. It makes the same moves, up to rounding.

    Each network rates every position of the games in which it has a seat, whoever is to move.
    """

    def __init__(self, games: TensorGames, policies: Sequence[Any], seats: Ints) -> None:
        self._games, self.policies, device = games, policies, games.device
        with torch.random.fork_rng(devices=[]):
            self._actors = [Actor.frozen(policy).to(device) for policy in policies]
        self._sources = [policy.network.sources() for policy in policies]
        rows = (np.flatnonzero((seats == index).any(axis=1)) for index in range(len(policies)))
        self._rows = [torch.tensor(own, device=device) for own in rows]
        self._memories = [torch.tensor(p.new_memory(*seats.shape), device=device) for p in policies]
        streams = [games.batch.spawn_streams(Use.POLICIES, seat) for seat in range(seats.shape[1])]
        self._streams = games.batch.device.copy_of(np.stack(streams, axis=1))
        self._seats = games.share(np.ascontiguousarray(seats))
        self._drawn_from = games.share(np.zeros(games.action_mask.shape, np.float32))
        self._actions = games.share(np.zeros(games.size, np.int64))
        self.probabilities = self._drawn_from.tensor

    def act(self) -> Tensor:
        """The move of each game in which one of them is to move. Call it in every position."""
        games, seen = self._games, functools.cache(self._observe)
        to_move = of_mover(self._seats.tensor, games.mover)
        with torch.autocast(games.device.type, enabled=False):
            for index, (policy, rows) in enumerate(zip(self.policies, self._rows, strict=True)):
                logits = masked(self._logits(index, seen), games.action_mask[rows])
                best = logits == logits.amax(1, keepdim=True)
                weights = best / best.sum(1, keepdim=True) if policy.greedy else logits.softmax(1)
                is_theirs = (to_move[rows] == index)[:, None]
                self.probabilities[rows] = torch.where(is_theirs, weights, self.probabilities[rows])
        shared = self._drawn_from.array, self._seats.array, games.batch.turn.seat
        pick_for_movers(*shared, self._streams, self._actions.array)
        return self._actions.tensor

    def _observe(self, encoding: str, every_seat: bool, finished: bool) -> Tensor:
        games = self._games
        seats = range(games.game.players) if every_seat else [None]
        return torch.stack([games.observe(seat, encoding, finished) for seat in seats], dim=1)

    def _logits(self, index: int, seen: Callable[[str, bool, bool], Tensor]) -> Tensor:
        """The mover's, in the games of one network. `seen` is `_observe`, cached."""
        actor, rows, memory = self._actors[index], self._rows[index], self._memories[index]
        games, network = self._games, actor.architecture

        def shown(finished: bool) -> list[Tensor]:
            observations = seen(network.encoding, bool(network.state_size), finished)[rows]
            return [observations[..., actor.backend.constant(x)] for x in self._sources[index]]

        inputs, movers, hidden = shown(finished=False), games.mover[rows], None
        if network.state_size:
            before = memory[rows]
            if games.episode_games > 1:
                ended = actor.recall(shown(finished=True), before)
                before = torch.where(games.done[rows, None, None], ended, before)
            after = actor.recall(inputs, before * ~games.episode_done[rows, None, None])
            memory[rows] = after * (self._seats.tensor[rows] == index)[..., None]
            hidden = of_mover(after, movers)
        return actor.backend([of_mover(part, movers) for part in inputs], hidden)[0]

    def state(self, prefix: str) -> dict[str, Array]:
        return self._games.save(prefix, self._variables())

    def restore(self, prefix: str, state: Mapping[str, Array]) -> None:
        self._games.load(prefix, self._variables(), state)

    def _variables(self) -> dict[str, Any]:
        memories = {f"memory_{i}": memory for i, memory in enumerate(self._memories)}
        return {"partner_streams": self._streams} | memories


def seat_partners(
    games: TensorGames, policies: Sequence[Any], seats: Ints, alike: Sequence[Any] = ()
) -> HostAgents | FrozenNetworks:
    """Seat some policies, which play wherever the games lie. `alike` is as for `HostAgents`."""
    if games.on_host:
        return HostAgents(games, policies, seats, alike)
    return FrozenNetworks(games, policies, seats)
