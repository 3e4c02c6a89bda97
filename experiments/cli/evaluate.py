"""`hanalab eval`"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from experiments.analysis.evaluate import Shard, evaluate, play, summarize
from experiments.cli.counter import counting
from experiments.cli.options import (
    ANY_TABLE,
    ANY_WORKERS,
    AsJson,
    TableOptions,
    WorkerOptions,
    output_path,
)
from experiments.cli.output import print_evaluation, print_json
from game_core.errors import InputError, check_integer
from hanabi_env.records.ids import require_hanabi
from hanabi_env.records.writing import MAX_GAMES, from_batch, write


def command(
    *agents: str,
    table: TableOptions = ANY_TABLE,
    games: int = 10_000,
    seed: int = 0,
    baseline: str | None = None,
    workers: WorkerOptions = ANY_WORKERS,
    record: Path | None = None,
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
    record = output_path("--record", record)
    if record and (baseline is not None or workers != ANY_WORKERS):
        raise InputError("--record works without --baseline, --workers and --ray")
    team = table.load([*agents, baseline] if agents and baseline is not None else agents)
    other = None if baseline is None else team.pop()
    if record:
        game = require_hanabi(team[0].game)
        check_integer("with --record, the number of games", games, 1, MAX_GAMES)
        names = _seat_names(agents, game.players)
        figures = summarize(_recorded(play(team, games, seed), names, record))
    else:
        with counting("games") as progress:
            figures = evaluate(
                team, games, seed, baseline=other, workers=workers.choose(), progress=progress
            )
    (print_json if json else _print_figures)(figures)


def _print_figures(figures: Mapping[str, float]) -> None:
    paired = {key: x for key, x in figures.items() if key.startswith(("baseline", "difference"))}
    print_evaluation({key: x for key, x in figures.items() if key not in paired})
    if paired:
        print(
            "baseline {baseline_mean:.3f} ± {baseline_stderr:.3f}, difference on the same decks "
            "{difference:+.3f} ± {difference_stderr:.3f}".format_map(paired)
        )


def _recorded(shards: Iterable[Shard], names: Sequence[str], path: Path) -> Iterator[Shard]:
    """Pass the shards on, and after the last one write their games."""
    records = []
    for shard in shards:
        records += from_batch(shard.games, names)
        yield shard
    write(path, records)


def _seat_names(agents: Sequence[str], players: int) -> list[str]:
    """The agents' names, with the seat's number added to any that would otherwise be shared."""
    names = [agents[seat % len(agents)] for seat in range(players)]
    return [f"{name} {seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]
