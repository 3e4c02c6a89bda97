"""`hanalab conventions`"""

from collections.abc import Mapping, Sequence
from typing import Any

from agents.policies.trained import POLICY_FILE
from agents.registry import AGENTS, make_game
from experiments.analysis.conventions.measures import measure
from experiments.analysis.evaluate import play
from experiments.cli.options import ANY_TABLE, AsJson, CsvPath, HtmlPath, TableOptions, report_paths
from experiments.cli.output import print_json, print_wide_table, printable
from experiments.cli.replay import read_and_report
from experiments.reports import pages, tables, wording
from game_core.errors import InputError, check_integer
from game_core.files import user_path
from game_core.policy import Policy
from game_core.records.files import SUFFIXES, files_in
from hanabi_env.records.ids import require_hanabi
from hanabi_env.records.writing import MAX_GAMES, from_batch


def command(
    *subjects: str,
    table: TableOptions = ANY_TABLE,
    games: int = 1000,
    seed: int = 0,
    html: HtmlPath = None,
    csv: CsvPath = None,
    json: AsJson = False,
) -> None:
    """Measure how Hanabi agents or recorded players communicate.

    Args:
        subjects: Agents, each of which plays with itself; or files or folders of recorded games.
        games: How many games each agent plays.
        seed: Fixes the decks, and any randomness in the agents.
    """
    if not subjects:
        raise InputError("name at least one agent or file of games")
    check_integer("the number of games", games, 1, MAX_GAMES)
    if table.game:
        require_hanabi(make_game(table.game, {}), "conventions")
    recorded = [name for name in subjects if _is_recorded(name)]
    html, csv = report_paths(html, csv, [*subjects, *files_in(recorded)])
    agents = {name: table.load([name])[0] for name in subjects if name not in recorded}
    for agent in agents.values():
        require_hanabi(agent.game, "conventions")

    results = [
        {"name": name}
        | (_of_agent(agents[name], games, seed) if name in agents else _of_file(name, table))
        for name in subjects
    ]
    (print_json if json else _print_measures)(results)
    if html:
        pages.write_conventions_page(html, results)
    if csv:
        tables.write_csv(csv, list(tables.convention_rows(results)))


def _is_recorded(subject: str) -> bool:
    path = user_path(subject)
    if not subject or subject.lower() in AGENTS or (path / POLICY_FILE).exists():
        return False
    return path.suffix.lower() in SUFFIXES or (path.exists() and path.suffix != ".safetensors")


def _of_agent(agent: Policy, games: int, seed: int) -> dict[str, Any]:
    names = [""] * agent.game.players
    records = [r for shard in play([agent], games, seed) for r in from_batch(shard.games, names)]
    return measure(records) | {"refused": 0, "by_player": {}}


def _of_file(path: str, table: TableOptions) -> dict[str, Any]:
    records, refused = read_and_report([path], table.rules())
    return measure(records) | {"refused": len(refused)}


def _print_measures(subjects: Sequence[Mapping[str, Any]]) -> None:
    names = [subject["name"] for subject in subjects]
    print_wide_table("Measures", names, wording.measure_table(subjects))
    for subject in subjects:
        print(f"Strongest habits of {printable(subject['name'])}")
        habits = [f"{h['text']} (by chance {h['chance']:.0%})" for h in subject["habits"]]
        for line in habits or ["none stands out from chance"]:
            print(f"  {line}")
        print()
        if players := wording.busiest_players(subject):
            title = f"Players of {subject['name']}, {len(players)} of {len(subject['by_player']):,}"
            print_wide_table(title, list(players), wording.measure_table(players.values()))
