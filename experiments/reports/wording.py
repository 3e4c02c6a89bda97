"""The words and numbers that the terminal and the pages share."""

from collections.abc import Iterable, Mapping
from typing import Any

from experiments.reports.tables import flat_figures
from game_core.game import Game

PLAYERS_SHOWN = 12

_MEASURES = {
    "games": ("games", ",d"),
    "refused": ("games refused", ",d"),
    "moves": ("moves", ",d"),
    "strict_mean": ("strict score", ".2f"),
    "lenient_mean": ("lenient score", ".2f"),
    "communicativeness": ("communicativeness", ".2f"),
    "information_per_play": ("information per play", ".2f"),
    "knew_neither": ("plays knowing neither", ".1%"),
    "knew_color": ("plays knowing colour only", ".1%"),
    "knew_rank": ("plays knowing rank only", ".1%"),
    "knew_both": ("plays knowing both", ".1%"),
    "sabotage": ("sabotage", ".2%"),
    "instantaneous_coordination": ("coordination, in bits", ".3f"),
}


def measure_table(columns: Iterable[Mapping[str, Any]]) -> list[list[str]]:
    """A row for each measure that the columns have: its name, then their values."""
    figures = [flat_figures(measures) for measures in columns]
    return [
        [words, *("-" if own[key] is None else format(own[key], form) for own in figures)]
        for key, (words, form) in _MEASURES.items()
        if key in figures[0]
    ]


def busiest_players(subject: Mapping[str, Any]) -> dict[str, Any]:
    return dict(list(subject["by_player"].items())[:PLAYERS_SHOWN])


def crossplay_caption(game: Game, decks: int) -> str:
    if game.players > 2:
        seating = f"the row's agent as the guest of {game.players - 1} of the column's"
    else:
        side = "with" if game.cooperative else "against"
        seating = f"the row's agent {side} the column's, in both seats"
    return f"Mean result of {seating}, on the same {decks:,} {game.name} decks"


def crossplay_summary(summary: Mapping[str, float | None]) -> str:
    return ", ".join(
        f"{key.replace('_', '-')} {summary[key]:.2f} ± {summary[f'{key}_stderr']:.2f}"
        for key in ("self_play", "cross_play")
        if summary[key] is not None
    )
