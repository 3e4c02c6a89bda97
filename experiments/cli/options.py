"""Options that several commands share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from game_core.pairs import parse_pairs

AsJson = Annotated[bool, Parameter(name="--json", help="Print one JSON value and nothing else.")]

HtmlPath = Annotated[
    Path | None, Parameter(name="--html", help="Also write a self-contained page to this file.")
]
CsvPath = Annotated[Path | None, Parameter(name="--csv", help="Also write the table to this file.")]
LatexPath = Annotated[
    Path | None, Parameter(name="--latex", help="Also write the tables to this file, as LaTeX.")
]


@Parameter(name="*")
@dataclass(frozen=True)
class TableOptions:
    """Which game is played, and how. A trained agent knows its own.

    Attributes:
        game: The game that bots play; hanabi by default.
        players: The number of players; 2 by default.
        rule: A rule option as key=value. May be repeated.
    """

    game: str | None = None
    players: int | None = None
    rule: list[str] = field(default_factory=list)

    def rules(self) -> dict[str, str]:
        return parse_pairs(self.rule + [f"players={self.players}"] * (self.players is not None))

    def keywords(self) -> dict[str, Any]:
        return {"game": self.game, "rules": self.rules()}


ANY_TABLE = TableOptions()


@Parameter(name="*")
@dataclass(frozen=True)
class WorkerOptions:
    """Where the work is done. No result depends on it.

    Attributes:
        workers: How many processes work at once; by default one for each core, unless the work is
            brief.
        ray: Work on the Ray cluster at this address, or with `local` start one.
    """

    workers: int | None = None
    ray: str | None = None


ANY_WORKERS = WorkerOptions()
