"""`hanalab.conventions`"""

import os
from collections.abc import Sequence
from typing import Any, overload

from agents.loading import Agent
from agents.policies.trained import POLICY_FILE
from agents.registry import AGENTS, make_game
from experiments.analysis.evaluate import play
from experiments.analysis.hanabi.conventions.measures import measure
from experiments.analysis.hanabi.conventions.report import Comparison, Conventions
from experiments.analysis.teams import Agents, Rules, Team, as_list, labels, with_players
from experiments.api.replay import reported
from experiments.reports.outputs import PathLike, output_paths
from experiments.reports.provenance import provenance
from game_core.errors import InputError, check_integer
from game_core.files import user_path
from game_core.records.files import files_in, holds_games
from hanabi_env.records import read
from hanabi_env.records.ids import require_hanabi
from hanabi_env.records.writing import MAX_GAMES, from_batch


@overload
def conventions(subjects: Agent, games: int = ..., seed: int = ..., **_: Any) -> Conventions: ...
@overload
def conventions(subjects: Agents, games: int = ..., seed: int = ..., **_: Any) -> Comparison: ...
def conventions(  # type: ignore[misc]
    subjects: Agents,
    games: int = 1000,
    seed: int = 0,
    *,
    game: str | None = None,
    players: int | None = None,
    rules: Rules | None = None,
    html: PathLike | None = None,
    csv: PathLike | None = None,
    latex: PathLike | None = None,
) -> Conventions | Comparison:
    """Measure how Hanabi agents or recorded players communicate.

    Args:
        subjects: An agent, which plays with itself; a file or folder of recorded games; or a list
            of any of these.
        games: How many games each agent plays.
        seed: Fixes the decks, and any randomness in the agents.
        game: Only hanabi will do.
        players: The number of players; 2 by default.
        rules: Other rule options. In recorded games they replace what the games state.
        html: Also write a self-contained page to this file.
        csv: Also write a row for each subject and recorded player to this file.
        latex: Also write the tables to this file.

    Returns:
        The measures, such as `communicativeness` and `habits`, with their `provenance`. For a list
        of subjects, a list of those.
    """
    if not (listed := as_list(subjects)):
        raise InputError("name at least one agent or file of games")
    check_integer("the number of games", games, 1, MAX_GAMES)
    if game:
        require_hanabi(make_game(game, {}), "conventions")
    rules, names = with_players(rules, players), labels(listed)
    files = {i: names[i] for i, subject in enumerate(listed) if _is_recorded(subject)}
    inputs: list[PathLike] = [*names, *files_in(files.values())]
    reports = output_paths({"html": html, "csv": csv, "latex": latex}, inputs)
    teams = {i: Team.load([s], game, rules=rules) for i, s in enumerate(listed) if i not in files}
    for team in teams.values():
        require_hanabi(team.game, "conventions")

    comparison = Comparison(
        {"name": name} | (_of_agent(teams[i], games, seed) if i in teams else _of_file(name, rules))
        for i, name in enumerate(names)
    )
    comparison.write(reports)
    is_list = isinstance(subjects, Sequence) and not isinstance(subjects, str)
    return comparison if is_list else Conventions(comparison[0])


def _is_recorded(subject: Agent) -> bool:
    if not isinstance(subject, str | os.PathLike):
        return False
    path, text = user_path(subject), os.fspath(subject)
    is_bot = isinstance(subject, str) and text.lower() in AGENTS
    if not text or is_bot or os.path.exists(path / POLICY_FILE):  # noqa: PTH110
        return False
    exists = os.path.exists(path)  # noqa: PTH110 (`Path.exists` raises for a very long name.)
    return holds_games(text) or (exists and path.suffix != ".safetensors")


def _of_agent(team: Team, games: int, seed: int) -> dict[str, Any]:
    names = [""] * team.game.players
    shards = play(team.policies, games, seed)
    records = [record for shard in shards for record in from_batch(shard.games, names)]
    return measure(records) | {"refused": 0, "by_player": {}, "provenance": team.provenance(seed)}


def _of_file(path: str, rules: Rules) -> dict[str, Any]:
    records, refused = reported(read(path, **rules))
    first, *others = {record.game for record in records}
    made = provenance([path], None if others else first, None)
    return measure(records) | {"refused": len(refused), "provenance": made}
