"""How well an agent foretells recorded moves."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from agents.policies.trained import soft_policy
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.records.record import GameRecord, Replay, seats_of, shards
from game_core.table import Table

LEAST_PROBABILITY = 1e-6
"""So that one move that a bot would never make does not make the cross-entropy infinite."""


def predict(
    policy: Policy, records: Sequence[GameRecord], players: Collection[str] = (), seed: int = 0
) -> dict[str, Any]:
    """Accuracy and cross-entropy on the moves of some `players`, by default all.

    The policy follows each game in every seat, so its memory is what that player's could have been.
    """
    policy, counted = soft_policy(policy), seats_of(records, players, "`player=`")
    totals = np.zeros((3, len(records)))  # For each game: moves, hits and surprise.
    for _, indices in shards(record.game for record in records):
        shard = [records[i] for i in indices]
        replay = Replay.of(shard, policy.encoding, seed)
        table, turn = Table(replay.games, [policy]), replay.games.turn
        everyone = np.zeros(turn.action_mask.shape, np.float32)
        for rows, actions in replay.follow(shard):
            table.choose(np.isin(np.arange(len(shard)), rows), everyone)
            made, likeliest = everyone[rows, actions], everyone[rows].max(axis=1)
            hits = (made == likeliest) / (everyone[rows] == likeliest[:, None]).sum(axis=1)
            scores = np.ones(len(rows)), hits, -np.log(np.maximum(made, LEAST_PROBABILITY))
            games = np.take(indices, rows)
            totals[:, games] += scores * counted[games, turn.seat[rows]]
    moves, *sums = totals[:, totals[0] > 0]
    if not len(moves):
        raise InputError("the games have no move to predict")
    result: dict[str, Any] = {"games": len(moves), "moves": int(moves.sum())}
    for name, by_game in zip(("accuracy", "cross_entropy"), sums, strict=True):
        result[name] = mean = float(by_game.sum() / moves.sum())
        # The moves of one game are not independent, so the error is clustered by game.
        spread = np.square(by_game - mean * moves).sum() * len(moves) / max(1, len(moves) - 1)
        result[f"{name}_stderr"] = math.sqrt(spread) / int(moves.sum()) if len(moves) > 1 else None
    return result
