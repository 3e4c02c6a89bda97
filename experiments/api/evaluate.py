"""`hanalab.evaluate`"""

import logging
from collections.abc import Iterator
from contextlib import closing
from itertools import compress
from pathlib import Path

import numpy as np

from agents.loading import Agent
from experiments.analysis import evaluate as analysis
from experiments.analysis.teams import Agents, Rules, Team, as_list
from experiments.reports.evaluation import Evaluation
from experiments.reports.outputs import PathLike, output_paths
from experiments.viewer.names import numbered
from experiments.workers import ProgressListener, Workers
from game_core.errors import InputError, check_integer
from hanabi_env.records.ids import require_hanabi
from hanabi_env.records.writing import MAX_GAMES, from_batch, recording

_log = logging.getLogger(__name__)


def evaluate(
    agents: Agents,
    games: int = 10_000,
    seed: int = 0,
    *,
    game: str | None = None,
    players: int | None = None,
    rules: Rules | None = None,
    baseline: Agent | None = None,
    repeats: int | None = None,
    record: PathLike | None = None,
    latex: PathLike | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: ProgressListener | None = None,
) -> Evaluation:
    """Score agents on unseen decks.

    Args:
        agents: One agent for all seats, or one for each: a name, a run folder or a checkpoint.
        games: How many games to play, or with repeats how many episodes.
        seed: Fixes the decks, and any randomness in the agents.
        game: The game that bots play; hanabi by default. A trained agent knows its own.
        players: The number of players; 2 by default.
        rules: Other rule options by key, such as colors=4.
        baseline: An agent that plays the same decks again in the first agent's place.
        repeats: Play so many games in a row with the same partners, and score each in turn, beside
            a control in which the first agent's memory is blanked at each deal.
        record: Also write the games to this new file, in hanab.live's JSON, one on each line.
        latex: Also write the table to this file.
        workers: How many processes work at once; by default one for each core, unless the work is
            brief. No result depends on it.
        ray: Work on the Ray cluster at this address, or with `local` start one.
        progress: Is called with the number of games played and the number in all.

    Returns:
        The first agent's `mean` result with its `stderr`, the number of `games`, the game's own
        metrics and the `provenance`. With a baseline, also `baseline_mean` and the `difference`.
        With `repeats`, those cover all games, and three lists have a mean for each in turn:
        `by_repeat`, `control_by_repeat`, and their difference, `gain_by_repeat`. Each has its
        errors under its name and `_stderr`.
        An agent with `on_error=skip` adds `failed_games`, which are neither scored nor recorded.
    """
    reports = output_paths({"record": record, "latex": latex})
    record = reports.pop("record", None)
    if record and (baseline is not None or ray is not None or workers not in (None, 1)):
        raise InputError("`record=` works in one process, and without `baseline=` and `ray=`")
    if record and repeats is not None:
        raise InputError("`record=` does not go with `repeats=`")
    seated = as_list(agents)
    compared = [baseline] if seated and baseline is not None else []
    loaded = Team.load([*seated, *compared], game, players, rules)
    team = Team(loaded.policies[: len(seated)], loaded.names[: len(seated)])
    if (workers, ray) == (None, None) and (analysis.concurrency(loaded.policies) or 1) > 1:
        workers = 1  # More would multiply the calls that the user has allowed.
    with closing(loaded):
        if record:
            metrics = _recorded(team, games, seed, record, progress)
        else:
            metrics = analysis.evaluate(
                team.policies,
                games,
                seed,
                baseline=loaded.policies[-1] if compared else None,
                repeats=repeats,
                workers=Workers(workers, ray),
                progress=progress,
            )
    named = {"baseline": loaded.names[-1]} if compared else {}
    result = Evaluation(**metrics, **named, provenance=team.provenance(seed))
    result.write(reports)
    return result


def _recorded(
    team: Team, games: int, seed: int, path: Path, progress: ProgressListener | None
) -> analysis.Metrics:
    """Write the games a shard at a time. If an agent fails, those before it are kept."""
    require_hanabi(team.game)
    check_integer("with `record=`, the number of games", games, 1, MAX_GAMES)
    names = numbered([team.names[seat % len(team.names)] for seat in range(team.game.players)])
    size = analysis.concurrency(team.policies)
    played = kept = 0

    def shards() -> Iterator[analysis.Shard]:
        nonlocal played, kept
        for shard in analysis.play(team.policies, games, seed, size=size, skip_failed=True):
            scored = ~np.isnan(shard.metrics()["mean"])
            file.add(list(compress(from_batch(shard.games, names), scored)))
            played, kept = played + len(scored), file.count
            if progress:
                progress(played, games)
            yield shard

    try:
        with recording(path) as file:
            return analysis.summarize(shards())
    finally:
        if kept and played < games and path.exists():
            _log.warning("kept the first %s games in %s", f"{kept:,}", path)
