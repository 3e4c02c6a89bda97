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


def expected_sarsa(
    rewards: Tensor,
    values: Tensor,
    taken: Tensor,
    discounts: Tensor,
    own: Tensor,
    gae_lambda: float,
) -> tuple[Tensor, Tensor]:
    """The Expected SARSA(lambda) return of each move for its mover, and whether it is known.

    Each later move adds only how far its return differs from its Q-value, so the luck of which move
    was drawn cancels. A partner's move has no values: the return passes through it, and is unknown
    if the rollout ends before the model moves again.

    Args:
        rewards: The mover's, [time, game].
        values: The mean Q-value under the policy, [time + 1, game].
        taken: The Q-value of the move that was made, [time, game].
        discounts: From the next mover's value to this one's: 0 at a game's end, and negative
            between opponents.
        own: Whether the model is to move, [time + 1, game].
        gae_lambda: For each of the model's moves.
    """
    returns, known = torch.empty_like(rewards), torch.empty_like(own[1:])
    onward, is_valued = values[-1], own[-1]
    for t in reversed(range(len(rewards))):
        returns[t], known[t] = rewards[t] + discounts[t] * onward, is_valued | (discounts[t] == 0)
        corrected = values[t] + gae_lambda * known[t] * (returns[t] - taken[t])
        onward, is_valued = torch.where(own[t], corrected, returns[t]), own[t] | known[t]
    return returns, known
