"""The commands that make or read recorded games."""

from collections.abc import Mapping
from typing import Any

from experiments.analysis.hanabi.conventions.report import Comparison
from experiments.api.conventions import conventions
from experiments.api.play import play
from experiments.api.predict import predict
from experiments.api.replay import DETAILS, Games, replay
from experiments.api.review import review
from experiments.cli.commands import command_for
from experiments.cli.output import print_tables, print_wide_table, printable
from experiments.training.progress import counting
from game_core.errors import InputError


def _in_words(game: Mapping[str, Any]) -> str:
    keys = dict.fromkeys(("score", *DETAILS, "turns"))
    details = ", ".join(f"{key} {game[key]}" for key in keys if key in game)
    end = "" if game["finished"] else ", the record ends early"
    if game["decided"]:
        end = ", final since no more cards can be played"
    if game["stopped"]:
        end = ", stopped before the end (hanab.live scores it 0)"
    where = f"{game['file']}, line {game['line']} ({', '.join(game['names'])})"
    return printable(f"{where}: {details}{end}")


def _fail_if_refused(games: Games) -> None:
    if refused := len(games.refused):
        raise InputError(f"refused {refused:,} of {refused + len(games):,} games")


def _print_measures(comparison: Comparison) -> None:
    print_wide_table(*comparison.measures())
    for subject in comparison:
        print(f"Strongest habits of {printable(subject['name'])}")
        habits = [f"{h['text']} (by chance {h['chance']:.0%})" for h in subject["habits"]]
        for line in habits or ["none stands out from chance"]:
            print(f"  {line}")
        print()
        if subject["by_player"]:
            print_wide_table(*comparison.players(subject))


play_command = command_for(play, None)
replay_command = command_for(
    replay, lambda games: print(*map(_in_words, games), sep="\n"), finish=_fail_if_refused
)
review_command = command_for(review, print_tables, progress=counting("moves", 3))
predict_command = command_for(predict, print_tables)
conventions_command = command_for(conventions, _print_measures)  # type: ignore[misc]  # Overloaded.
