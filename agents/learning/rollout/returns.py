"""Who earned what: advantages and value targets, seat by seat."""

from collections.abc import Mapping

import torch
from torch import Tensor

from game_core.types import Array, Bools, Floats


def softened(rewards: Floats, ended: Bools, details: Mapping[str, Array], cost: float) -> Floats:
    """The rewards with only the share `cost` of a forfeit, such as the fireworks on the last life.

    At the full cost, a beginner learns never to play a card. `details` are of the `ended` games.
    """
    rewards = rewards.copy()
    if "forfeit" in details:
        rewards[ended] += (1 - cost) * details["forfeit"][:, None]
    return rewards


def from_mover(by_seat: Tensor, movers: Tensor) -> Tensor:
    """Turn the last axis, which runs over seats, so that it starts at the mover."""
    seats = by_seat.shape[-1]
    return by_seat.gather(
        -1, (torch.arange(seats, device=movers.device) + movers[..., None]) % seats
    )


def returns(rewards: Tensor, values: Tensor, done: Tensor, discount: float, trace: float) -> Tensor:
    """The lambda-return of each account, [time, game, account]. `values` has one more row.

    With the best Q-values as `values`, it is the target of Peng's Q(lambda).
    """
    onward = discount * ~done[..., None]
    totals = values.clone()
    for t in reversed(range(len(rewards))):
        totals[t] = rewards[t] + onward[t] * values[t + 1].lerp(totals[t + 1], trace)
    return totals[:-1]


def advantages(
    rewards: Tensor, values: Tensor, movers: Tensor, done: Tensor, discount: float, trace: float
) -> Tensor:
    """Generalised advantage estimates for every seat at every step.

    Each seat has its own account, which runs through everybody's moves. So a move is credited with
    all that its seat receives afterwards, in whatever order the seats take their turns. A team
    shares one account: the last axis then has length 1.

    Args:
        rewards: [time, game, seat], by seat.
        values: [time + 1, game, seat], from the mover on.
        movers: [time + 1, game].
        done: Whether the move ended its game, [time, game].
        discount: Gamma, for each move by any seat.
        trace: Lambda.

    Returns:
        [time, game, seat], from the mover on. Entry 0 is the advantage of the move that was made.
    """
    by_seat = from_mover(values, -movers)
    return from_mover(returns(rewards, by_seat, done, discount, trace) - by_seat[:-1], movers[:-1])
