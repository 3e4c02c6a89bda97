"""How to read a partner: the habits that it shows when it plays with itself."""

from typing import Any

from experiments.analysis.evaluate import play
from experiments.analysis.hanabi.conventions.habits import counted_from_one, strongest_habits
from experiments.analysis.hanabi.conventions.notes import take_notes
from game_core.policy import Policy
from hanabi_env.records.writing import from_batch

_GAMES, _SHOWN = 200, 6


def habits_of(agent: Policy) -> list[dict[str, Any]]:
    names = [""] * agent.game.players
    records = [r for shard in play([agent], _GAMES) for r in from_batch(shard.games, names)]
    return [
        {"sentence": counted_from_one(habit.sentence), "share": habit.share}
        for habit in strongest_habits(take_notes(records).moves)[:_SHOWN]
    ]
