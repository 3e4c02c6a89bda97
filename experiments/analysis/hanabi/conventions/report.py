"""The measures as tables. A notebook also shows action matrices and score distributions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from experiments.analysis.hanabi.conventions.habits import counted_from_one
from experiments.reports.results import Result, ResultList
from experiments.reports.tables import TextTable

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

Measures = Mapping[str, Any]


class _Subjects:
    title = "Conventions"
    template = "conventions.html"
    in_words = staticmethod(counted_from_one)

    @property
    def subjects(self) -> Sequence[Measures]:
        raise NotImplementedError

    def measures(self) -> TextTable:
        return _table("Measures", [subject["name"] for subject in self.subjects], self.subjects)

    def players(self, subject: Measures) -> TextTable:
        everyone = subject["by_player"]
        busiest = list(everyone)[:PLAYERS_SHOWN]
        title = f"Players of {subject['name']}, {len(busiest)} of {len(everyone):,}"
        return _table(title, busiest, [everyone[name] for name in busiest])

    def moves_in_words(self, subject: Measures) -> list[str]:
        return list(map(counted_from_one, subject["action_matrix"]["moves"]))

    def tables(self) -> Iterable[TextTable]:
        return [self.measures(), *(self.players(s) for s in self.subjects if s["by_player"])]

    def rows(self) -> list[dict[str, Any]]:
        """A row for each subject as a whole, followed by one for each of its players."""
        return [
            {"name": subject["name"], "player": player, **dict(_numbers(measures))}
            for subject in self.subjects
            for player, measures in ({None: subject} | subject["by_player"]).items()
        ]


class Conventions(_Subjects, Result):
    """The measures of one agent, or of one file of games."""

    @property
    def subjects(self) -> Sequence[Measures]:
        return [self]


class Comparison(_Subjects, ResultList):
    """The measures of several, side by side."""

    @property
    def subjects(self) -> Sequence[Measures]:
        return self


def _table(title: str, names: Sequence[str], columns: Sequence[Measures]) -> TextTable:
    numbers = [dict(_numbers(measures)) for measures in columns]
    rows = [
        [words, *("-" if own[key] is None else format(own[key], form) for own in numbers)]
        for key, (words, form) in _MEASURES.items()
        if key in numbers[0]
    ]
    return TextTable(title, ["", *names], rows)


def _numbers(measures: Measures) -> Iterator[tuple[str, float | None]]:
    """The measures that are one number each."""
    yield from ((key, v) for key, v in measures.items() if isinstance(v, int | float | None))
    yield from ((f"knew_{key}", v) for key, v in measures["knowledge_at_play"].items())
