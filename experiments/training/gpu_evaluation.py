"""Score a team of trained networks with the games on a GPU. Importing this module loads torch."""

from collections.abc import Sequence

import numpy as np
import torch

from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.host import plays_on_gpu
from agents.learning.rollout.partners import FrozenNetworks
from agents.learning.runtime.device import Hardware
from experiments.analysis.evaluate import Metrics, Shard, evaluate, summarize
from game_core.device_batch import DeviceBatch
from game_core.kernels.devices import Device
from game_core.policy import Policy
from game_core.streams import Purpose
from game_core.table import seat_in_order

_SHARD = 2**16  # Games in memory at once. Results do not depend on it.


def evaluate_on(
    hardware: Hardware,
    team: Sequence[Policy],
    games: int,
    seed: int,
    *,
    purpose: Purpose,
    repeats: int | None = None,
) -> Metrics:
    """`evaluate`, on the same decks and seats, on the GPU if the whole team can play there."""
    if repeats or not (hardware.kernels and all(map(plays_on_gpu, team))):
        return evaluate(team, games, seed, purpose=purpose, repeats=repeats)
    spans = (range(first, min(first + _SHARD, games)) for first in range(0, games, _SHARD))
    return summarize(_play(hardware, hardware.kernels, team, x, seed, purpose) for x in spans)


@torch.no_grad()
def _play(
    hardware: Hardware,
    gpu: Device,
    team: Sequence[Policy],
    span: range,
    seed: int,
    purpose: Purpose,
) -> Shard:
    game, seats = team[0].game, np.arange(team[0].game.players)
    options = {"seed": seed, "autoreset": False, "first": span.start, "purpose": purpose}
    batch = DeviceBatch(game, len(span), gpu, encoding=team[0].encoding, **options)
    batch.reset()
    games = TensorGames(batch, hardware)
    first_seat = np.array(span)[:, None] % game.players * (not game.cooperative)
    networks = FrozenNetworks(
        games, team, seat_in_order(len(team), game.players)[seats - first_seat]
    )
    totals = torch.zeros_like(games.reward)
    while not games.done.all():
        games.step(networks.act())
        totals += games.reward
    results = np.take_along_axis(totals.numpy(force=True), (first_seat + seats) % game.players, 1)
    return Shard(batch, results)  # type: ignore[arg-type]
