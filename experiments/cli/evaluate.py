"""`hanalab eval`"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from experiments.cli.options import ANY_TABLE, AsJson, TableOptions, output_path
from experiments.cli.output import print_evaluation, print_json
from experiments.evaluate import Shard, play, summarize
from game_core.errors import check_integer
from hanabi_env.records.ids import require_hanabi
from hanabi_env.records.writing import MAX_GAMES, from_batch, write


def command(
    *agents: str,
    table: TableOptions = ANY_TABLE,
    games: int = 10_000,
    seed: int = 0,
    record: Path | None = None,
    json: AsJson = False,
) -> None:
    """Score agents on unseen decks.

    Args:
        agents: One agent for all seats, or one for each: a name, a run folder or a checkpoint.
        games: How many games to play.
        seed: Fixes the decks, and any randomness in the agents.
        record: Also write the games to this new file, in hanab.live's JSON, one on each line.
    """
    record, team = output_path("--record", record), table.load(agents)
    shards: Iterable[Shard] = play(team, games, seed)
    if record:
        game = require_hanabi(team[0].game)
        check_integer("with --record, the number of games", games, 1, MAX_GAMES)
        shards = _recorded(shards, _seat_names(agents, game.players), record)
    (print_json if json else print_evaluation)(summarize(shards))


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
