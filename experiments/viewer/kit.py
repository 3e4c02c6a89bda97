"""What a game supplies in order to be shown, recorded and reviewed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from experiments.viewer.narrator import Narrator
from experiments.viewer.screen import Screen
from game_core.batch import Batch
from game_core.game import Game
from game_core.policy import Policy
from game_core.records.files import Check
from game_core.records.record import GameRecord, Replay, outcomes


class Stakes(NamedTuple):
    """The terms in which a review counts.

    Attributes:
        unit: `points`, or what the result is a chance of.
        mistake: The least cost, in that unit, that is called a mistake.
        particles: How many the mover's belief keeps.
        scale, offset: The result is `scale * score + offset`.
    """

    unit: str
    mistake: float
    particles: int
    scale: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Kit:
    """One game's parts.

    Attributes:
        folder: Holds `game.js` and `game.css`, which draw its table.
        bots: Who plays where no pretrained agent does, best first. The last takes any rules.
        deal: The record of a new game, given the players' names and a seed.
        checker: Reads its JSON, given rules that override the stated ones.
        write: Writes records to a file.
        replay: A record's first position, given a seed for whatever the record leaves open.
        outcomes: For each record, its `score` and whether it was `finished`.
        summary: Its line on the start screen, in place of the one it was registered with.
        rule_labels: What the start screen calls each rule option.
        stakes: None if the game has no review.
        habits: An agent's strongest habits, each a `sentence` and the `share` of times it holds.
    """

    narrator: type[Narrator]
    screen: type[Screen]
    folder: Path
    bots: tuple[str, ...]
    deal: Callable[[Game, Sequence[str], int], GameRecord]
    checker: Callable[[Mapping[str, Any]], Check]
    write: Callable[[Path, Sequence[GameRecord]], None]
    replay: Callable[[GameRecord, int], Replay] = lambda record, seed: Replay.of(
        [record], seed=seed
    )
    outcomes: Callable[[Sequence[GameRecord]], list[dict[str, Any]]] = outcomes
    summary: str = ""
    rule_labels: Mapping[str, str] = field(default_factory=dict)
    stakes: Callable[[Any], Stakes] | None = None
    habits: Callable[[Policy], list[dict[str, Any]]] | None = None


def dealt(game: Game, seed: int) -> Batch:
    """A batch of one game, before its first move."""
    games = Batch(game, 1, seed=seed, autoreset=False)
    games.reset()
    return games
