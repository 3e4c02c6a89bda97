"""The measures of the literature. `docs/conventions.md` defines each."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from experiments.analysis.hanabi.conventions.habits import strongest_habits
from experiments.analysis.hanabi.conventions.notes import MOVES, NO_MOVE, Notes, take_notes
from game_core.records.record import GameRecord, outcomes
from game_core.types import Array, Ints
from hanabi_env.game import Hanabi
from hanabi_env.records.ids import require_hanabi
from hanabi_env.state import COLOR_HINT, PLAY


def measure(records: Sequence[GameRecord]) -> dict[str, Any]:
    """All measures of some games. A share of nothing, such as of no plays, is None."""
    notes = take_notes(records)
    return {
        "games": len(records),
        **_scores(records),
        **_style(notes.moves),
        "action_matrix": _action_matrix(notes),
        "habits": [habit.as_json() for habit in strongest_habits(notes.moves)],
        "by_player": _by_player(notes),
    }


def mutual_information(counts: Ints) -> float | None:
    """In bits, between the row and the column of the events that a table counts."""
    if not counts.any():
        return None
    joint = counts / counts.sum()
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    seen = counts > 0
    return max(0.0, float(joint[seen] @ np.log2(joint[seen] / independent[seen])))


def _scores(records: Sequence[GameRecord]) -> dict[str, Any]:
    ends = outcomes(records)
    facts = {key: np.array([end[key] for end in ends]) for key in Hanabi.reported.values()}
    best = max(require_hanabi(game).config.max_score for game in {r.game for r in records})
    return {
        **{name: _mean(facts[key]) for name, key in Hanabi.reported.items()},
        "strict_counts": np.bincount(facts["strict"], minlength=best + 1).tolist(),
        "lenient_counts": np.bincount(facts["fireworks"], minlength=best + 1).tolist(),
    }


def _style(moves: Array) -> dict[str, Any]:
    plays = moves[moves["kind"] == PLAY]
    color, rank = plays["knew_color"], plays["knew_rank"]
    return {
        "moves": len(moves),
        "plays": len(plays),
        "knowledge_at_play": {
            "neither": _mean(~color & ~rank),
            "color": _mean(color & ~rank),
            "rank": _mean(~color & rank),
            "both": _mean(color & rank),
        },
        "information_per_play": _mean(color.astype(np.int64) + rank),
        "communicativeness": _mean(moves["kind"][moves["had_token"]] >= COLOR_HINT),
        "instantaneous_coordination": mutual_information(_pair_counts(moves)),
        "sabotage": _mean(plays["knew_unplayable"]),
        "sabotaged_plays": int(plays["knew_unplayable"].sum()),
    }


def _action_matrix(notes: Notes) -> dict[str, Any]:
    counts = _pair_counts(notes.moves)[np.ix_(notes.possible, notes.possible)]
    return {
        "moves": [MOVES[move] for move in notes.possible],
        "counts": counts.tolist(),
        "probabilities": (counts / counts.sum(axis=1, keepdims=True).clip(min=1)).tolist(),
    }


def _by_player(notes: Notes) -> dict[str, dict[str, Any]]:
    """Each player's own moves, from the busiest player down."""
    players = notes.moves["player"]
    counts = np.bincount(players, minlength=len(notes.names))
    own = np.split(notes.moves[np.argsort(players)], np.cumsum(counts))
    return {notes.names[i]: _style(own[i]) for i in np.argsort(-counts, kind="stable")}


def _pair_counts(moves: Array) -> Ints:
    """How often each move, by column, followed each move, by row."""
    followed = moves[moves["previous"] != NO_MOVE]
    counts = np.zeros((len(MOVES), len(MOVES)), np.int64)
    np.add.at(counts, (followed["previous"], followed["move"]), 1)
    return counts


def _mean(values: Array) -> float | None:
    return float(values.mean()) if len(values) else None
