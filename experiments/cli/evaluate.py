"""`hanalab eval`"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments.api.evaluate import evaluate
from experiments.cli.counter import counting
from experiments.cli.options import (
    ANY_TABLE,
    ANY_WORKERS,
    AsJson,
    LatexPath,
    TableOptions,
    WorkerOptions,
)
from experiments.cli.output import print_evaluation, print_json
from experiments.reports.results import with_error


def command(
    *agents: str,
    table: TableOptions = ANY_TABLE,
    games: int = 10_000,
    seed: int = 0,
    baseline: str | None = None,
    workers: WorkerOptions = ANY_WORKERS,
    record: Path | None = None,
    latex: LatexPath = None,
    json: AsJson = False,
) -> None:
    """Score agents on unseen decks.

    Args:
        agents: One agent for all seats, or one for each: a name, a run folder or a checkpoint.
        games: How many games to play.
        seed: Fixes the decks, and any randomness in the agents.
        baseline: An agent that plays the same decks again in the first agent's place, to measure
            the difference.
        record: Also write the games to this new file, in hanab.live's JSON, one on each line.
    """
    with counting("games") as progress:
        result = evaluate(
            agents,
            games,
            seed,
            **table.keywords(),
            baseline=baseline,
            record=record,
            latex=latex,
            **vars(workers),
            progress=progress,
        )
    (print_json if json else _print_metrics)(result)


def _print_metrics(metrics: Mapping[str, Any]) -> None:
    paired = {key: x for key, x in metrics.items() if key.startswith(("baseline", "difference"))}
    print_evaluation({key: x for key, x in metrics.items() if key not in paired})
    if paired:
        theirs = with_error(paired["baseline_mean"], paired["baseline_stderr"], 3)
        difference = with_error(paired["difference"], paired["difference_stderr"], 3)
        sign = "" if difference.startswith("-") else "+"
        print(f"baseline {theirs}, difference on the same decks {sign}{difference}")
