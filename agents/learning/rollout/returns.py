"""Lambda-returns and generalised advantage estimation (GAE), seat by seat."""

import torch
from torch import Tensor


def from_mover(by_seat: Tensor, movers: Tensor) -> Tensor:
    """Turn the last axis, which runs over seats, so that it starts at the mover."""
    seats = by_seat.shape[-1]
    return by_seat.gather(
        -1, (torch.arange(seats, device=movers.device) + movers[..., None]) % seats
    )


def lambda_returns(
    rewards: Tensor, values: Tensor, done: Tensor, gamma: float, gae_lambda: float
) -> Tensor:
    """The lambda-return of each value head, [time, game, head]. `values` has one more row.

    With the best Q-values as `values`, it is the target of Peng's Q(lambda).
    """
    onward = gamma * ~done[..., None]
    totals = values.clone()
    for t in reversed(range(len(rewards))):
        totals[t] = rewards[t] + onward[t] * values[t + 1].lerp(totals[t + 1], gae_lambda)
    return totals[:-1]


def gae(
    rewards: Tensor, values: Tensor, movers: Tensor, done: Tensor, gamma: float, gae_lambda: float
) -> Tensor:
    """Generalised advantage estimates for every seat at every step.

    Each seat has its own return, which runs through everybody's moves. So a move is credited with
    all that its seat receives afterwards, in whatever order the seats take their turns. A team
    shares one: the last axis then has length 1.

    Args:
        rewards: [time, game, seat], by seat.
        values: [time + 1, game, seat], from the mover on.
        movers: [time + 1, game].
        done: Whether the move ended its game, [time, game].
        gamma, gae_lambda: For each move by any seat.

    Returns:
        [time, game, seat], from the mover on. Entry 0 is the advantage of the move that was made.
    """
    by_seat = from_mover(values, -movers)
    returns = lambda_returns(rewards, by_seat, done, gamma, gae_lambda)
    return from_mover(returns - by_seat[:-1], movers[:-1])
