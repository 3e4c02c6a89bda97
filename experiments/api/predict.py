"""`hanalab.predict`"""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence

from agents.loading import Agent
from experiments.analysis import prediction
from experiments.analysis.teams import Rules
from experiments.api.replay import load_for, read_and_report
from experiments.reports.outputs import PathLike
from experiments.reports.provenance import provenance
from experiments.reports.results import Result, with_error
from experiments.reports.tables import TextTable
from game_core.errors import InputError

_log = logging.getLogger(__name__)


class Prediction(Result):
    """How often the agent's likeliest move was made, and its surprise at the moves."""

    title = "Prediction"

    def tables(self) -> Iterable[TextTable]:
        rows = [[key, f"{self[key]:,}"] for key in ("games", "moves")]
        for key, name in ("accuracy", "accuracy"), ("cross_entropy", "cross-entropy, in nats"):
            rows.append([name, with_error(self[key], self[f"{key}_stderr"], 3)])
        return [TextTable("Prediction, ± one standard error", ["", "value"], rows)]


def predict(
    agent: Agent,
    files: PathLike | Sequence[PathLike],
    *more: PathLike,
    player: str | Sequence[str] = (),
    rules: Rules | None = None,
    seed: int = 0,
) -> Prediction:
    """Measure how well an agent foretells the moves of recorded games.

    Args:
        agent: Who predicts. A network does so by its probabilities, greedy or not.
        files: Files or folders of recorded games. Those under the commonest rules that the agent
            plays are used.
        more: Further ones.
        player: Count only the moves of the players with these names.
        rules: Rule options in place of what the games state.
        seed: Fixes any randomness in the agent.

    Returns:
        The numbers of `games` and `moves`; the `accuracy` of the likeliest move and the
        `cross_entropy` in nats, each with its standard error; and the `provenance`.
    """
    listed = files if isinstance(files, Sequence) and not isinstance(files, str) else [files]
    if not (listed or more):
        raise InputError("name at least one file of recorded games")
    records, refusals = read_and_report([*listed, *more], rules).records, []
    for game, count in Counter(record.game for record in records).most_common():
        try:
            name, policy = load_for(agent, game)
        except InputError as error:
            refusals.append(error)
            continue
        if count < len(records):
            _log.warning("left out %s games of other rules or players", f"{len(records) - count:,}")
        fitting = [record for record in records if record.game == game]
        players = [player] if isinstance(player, str) else player
        scores = prediction.predict(policy, fitting, players, seed)
        return Prediction(scores, provenance=provenance([name], game, seed))
    raise refusals[0]
