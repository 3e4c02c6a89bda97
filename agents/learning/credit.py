"""Who earned what: advantages and value targets, seat by seat."""

import torch
from torch import Tensor


def from_mover(by_seat: Tensor, movers: Tensor) -> Tensor:
    """Turn the last axis, which runs over seats, so that it starts at the mover."""
    seats = by_seat.shape[-1]
    return by_seat.gather(
        -1, (torch.arange(seats, device=movers.device) + movers[..., None]) % seats
    )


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
    onward = discount * ~done[..., None]
    estimates = rewards + onward * by_seat[1:] - by_seat[:-1]
    for t in reversed(range(len(rewards) - 1)):
        estimates[t] += trace * onward[t] * estimates[t + 1]
    return from_mover(estimates, movers[:-1])
