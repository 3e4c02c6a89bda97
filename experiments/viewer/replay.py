"""A recorded game as a page to step through, with what an agent makes of each position."""

import html
from dataclasses import dataclass, field
from os import PathLike

import numpy as np

from agents.loading import load
from agents.policies.trained import TrainedPolicy
from experiments.viewer import page
from experiments.viewer.games import kit_of
from experiments.viewer.narrator import Json, Narrator
from experiments.viewer.story import Story
from game_core.errors import InputError
from game_core.files import target_path, write_atomically
from game_core.policy import Policy
from game_core.records.record import GameRecord
from game_core.table import Table
from game_core.types import Array, Bools

_LIKELIEST = 6


@dataclass(frozen=True)
class ReplayPage:
    """A page that needs no other file. A notebook shows it inline."""

    html: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        write_atomically(target_path(path), self.html.encode())

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and keys apart from the notebook's.
        return (
            '<iframe title="Replay" sandbox="allow-scripts" '
            f'style="width: 100%; height: 820px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )


def replay_page(
    record: GameRecord, agent: Policy | str | None = None, name: str | None = None
) -> ReplayPage:
    """The page of a game of Hanabi or Hanamikoji.

    Args:
        record: The game.
        agent: A policy or its name. It follows the game from every seat, and the page shows its
            probabilities for each move.
        name: What the page calls the agent.
    """
    if not isinstance(record, GameRecord):
        raise InputError(f"expected one game's record, not a {type(record).__name__}")
    game, story = record.game, Story(record)
    narrators = [
        kit_of(game).narrator(game, record.players, viewer)
        for viewer in (None, *range(game.players))
    ]
    spectator, advice = narrators[0], None
    if isinstance(agent, str):
        name, agent = name or agent, load(agent, game.name, **game.config.model_dump())
    if agent is None:
        story.catch_up(lambda: None)
    else:
        advice = _advice(story, agent, spectator) | {"name": name or type(agent).__name__}
    data = {
        "views": [
            {"scenes": list(map(narrator.scene, story.moments)), "log": narrator.log(story.moments)}
            for narrator in narrators
        ],
        "beliefs": list(map(spectator.beliefs, story.moments)),
        "advice": advice,
    }
    return ReplayPage(page.render("replay", spectator, data))


class _Overheard(Policy):
    """An agent whose last answer is kept."""

    def __init__(self, agent: Policy) -> None:
        super().__init__(agent.game)
        self.agent, self.encoding, self.memory_dtype = agent, agent.encoding, agent.memory_dtype

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        self.answer = self.agent.act(observation, action_mask, memory, streams)
        return self.answer

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        self.agent.watch(observation, memory, streams)


def _advice(story: Story, agent: Policy, spectator: Narrator) -> Json:
    """Play the story through. For each moment: the agent's likeliest moves, and the one made."""
    if agent.game != story.record.game:
        raise InputError(f"the agent plays {agent.game}, not {story.record.game}")
    greedy = False
    if isinstance(agent, TrainedPolicy) and agent.greedy:
        # It would show 100% for every move. Its network has more to say.
        agent, greedy = agent.mixing(), True
    overheard, actions = _Overheard(agent), iter(story.record.actions)
    table = Table(story.games, [overheard])
    moves: dict[int, list[Json]] = {}

    def ask() -> None:
        table.choose()
        odds = np.asarray(overheard.answer, float)[0]
        odds, made, view = odds / odds.sum(), next(actions, None), story.games.states[0]
        ranked = np.argsort(-odds, kind="stable").tolist()
        shown = [a for i, a in enumerate(ranked) if a == made or (i < _LIKELIEST and odds[a] > 0)]
        moves[len(story.moments) - 1] = [
            {"words": spectator.option(view, a)["words"], "chance": odds[a], "made": a == made}
            for a in shown
        ]

    story.catch_up(ask)
    if not story.games.turn.done[0]:
        ask()
    return {"moves": moves, "greedy": greedy}
