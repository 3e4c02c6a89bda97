"""`hanalab.review`"""

from collections.abc import Iterable, Sequence
from typing import Any

from agents.loading import Agent
from experiments.analysis.teams import Rules
from experiments.api.move_values import strongest
from experiments.api.replay import load_for, numbered_game, read_and_report
from experiments.reports.outputs import PathLike, output_path
from experiments.reports.provenance import provenance
from experiments.reports.results import ResultList, with_error
from experiments.reports.tables import TextTable
from experiments.viewer.names import shown_names, unnumbered
from experiments.viewer.narrator import Json, plain
from experiments.viewer.partners import Partner, adviser
from experiments.viewer.replay import page_of
from experiments.viewer.review import Review
from experiments.workers import ProgressListener
from game_core.records.files import files_in
from game_core.records.record import GameRecord

_KEYS = (
    "turn",
    "seat",
    "move",
    "best",
    "cost",
    "stderr",
    "mistake",
    "expected",
    "best_possible",
    "note",
)


class Costs(ResultList):
    """An entry for each move. Its table names the moves as the page does."""

    title = "Review"

    def __init__(self, review: Review, moves: Sequence[Json], made: dict[str, Any]) -> None:
        super().__init__({key: move[key] for key in _KEYS} | {"provenance": made} for move in moves)
        names, unit = shown_names(review.record.players)[0], review.stakes.unit
        rows = [
            [
                str(move["turn"]),
                names[move["seat"]],
                plain(move["words"]),
                plain(move["best_words"]) if move["best"] != move["move"] else "",
                with_error(move["cost"], move["stderr"]) if move["cost"] else "",
                ". ".join(filter(None, ["mistake" * move["mistake"], move["note"]])),
            ]
            for move in moves
        ]
        title = f"The cost of each move in {unit}, if everyone plays on as {review.name} does"
        self._table = TextTable(title, ["turn", "player", "move", "best", "cost", ""], rows)

    def tables(self) -> Iterable[TextTable]:
        return [self._table]


def review(
    file: PathLike | GameRecord,
    agent: Agent | None = None,
    *,
    number: int | None = None,
    rules: Rules | None = None,
    budget: int | None = None,
    seed: int = 0,
    html: PathLike | None = None,
    progress: ProgressListener | None = None,
) -> Costs:
    """Measure what each move of a game cost, by rollouts over what its mover could know.

    Args:
        file: A file or folder of recorded games, or one game's record.
        agent: Who plays the rollouts, and whose conventions the players are taken to follow. By
            default a teammate in the game that is a listed agent, or else the newest pretrained
            self-play agent.
        number: Which game, counted from 1 among those read; by default the first.
        rules: Rule options in place of what the game states.
        budget: The most simulated moves, roughly, for each of the game's; by default 24,000 for a
            network and 100,000 for a bot. Four times as many halve the errors.
        seed: Fixes the rollouts.
        html: Also write the review to this file, as a self-contained page.
        progress: Hears how many moves are measured, and how many there are.

    Returns:
        For each move: its `turn` (the number of moves before it), `seat` and name (`move`); the
        `best` move; its `cost` against that one, in points or chance of winning, with its
        `stderr`; whether it is a clear `mistake`; the result that the mover can expect after it
        (`expected`); and in Hanabi the score that is then `best_possible`, with a `note` if the
        move has lowered that.
    """
    if isinstance(file, GameRecord):
        path, records = output_path("html", html), [file]
    else:
        path = output_path("html", html, files_in([file]))
        records = read_and_report([file], rules).records
    record = numbered_game(records, number, "the review is of")
    game = record.game
    reviewer = _usual_reviewer(record) if agent is None else load_for(agent, game)
    measured, moves = Review(record, reviewer, budget, seed), []
    for move in measured.moves():
        moves.append(move)
        if progress:
            progress(len(moves), len(record.actions))
    if path:
        more = {"review": measured.summary() | {"moves": moves}}
        page_of(record, measured.policy, measured.name, more).save(path)
    return Costs(measured, moves, provenance([measured.name], game, seed))


def _usual_reviewer(record: GameRecord) -> Partner:
    """A listed agent that has played, or else the strongest, whose value head makes it precise."""
    found = adviser(record.game, record.players)
    teammates = {name.removeprefix("search:") for name in unnumbered(record.players)}
    return found if found.name in teammates else strongest(record.game)
