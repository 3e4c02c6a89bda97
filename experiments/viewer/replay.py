"""A recorded game as a page to step through, with what an agent makes of each position."""

import html
from dataclasses import dataclass, field
from os import PathLike

import numpy as np

from agents.loading import load
from experiments.viewer import page
from experiments.viewer.advice import advice_of
from experiments.viewer.games import kit_of
from experiments.viewer.narrator import Json, Narrator
from experiments.viewer.partners import person_seat
from experiments.viewer.story import Story
from game_core.errors import InputError, check_integer
from game_core.files import target_path, write_atomically
from game_core.policy import Policy
from game_core.records.record import GameRecord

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
    record: GameRecord,
    agent: Policy | str | None = None,
    name: str | None = None,
    turn: int | None = None,
) -> ReplayPage:
    """The page of a game.

    Args:
        record: The game.
        agent: A policy or its name. It follows the game from every seat, and the page shows its
            probabilities for each move.
        name: What the page calls the agent.
        turn: The page opens after so many moves; by default where its link points, or at the start.
    """
    if not isinstance(record, GameRecord):
        raise InputError(f"expected one game's record, not a {type(record).__name__}")
    more = {} if turn is None else {"turn": check_integer("`turn=`", turn, 0, record.turns)}
    if isinstance(agent, str):
        name, agent = (
            name or agent,
            load(agent, record.game.name, **record.game.config.model_dump()),
        )
    return page_of(record, agent, name, more)


def page_of(record: GameRecord, agent: Policy | None, name: str | None, more: Json) -> ReplayPage:
    """`replay_page`, with `more` for its script: a `review`, or the addresses of a server."""
    kit, story = kit_of(record.game), Story(record)
    story.catch_up()
    narrators = [kit.narrator(record, viewer) for viewer in (None, *range(record.game.players))]
    spectator = narrators[0]
    moments = [*story.moments[:-1], spectator.last_moment(story.moments[-1])]
    last = moments[-1].states[0]
    data = {
        "views": [
            {"scenes": list(map(narrator.scene, moments)), "log": narrator.log(moments)}
            for narrator in narrators
        ],
        "turns": [moment.turn for moment in moments],
        "standing": None if last["done"] else spectator.standing(last),
        "turn": record.bookmark,
        "home": person_seat(record.players),
        "beliefs": list(map(spectator.beliefs, moments)),
        "advice": agent
        and _advice(story, agent, spectator) | {"name": name or type(agent).__name__},
    }
    return ReplayPage(page.of_game("replay", spectator, data | more))


def _advice(story: Story, agent: Policy, spectator: Narrator) -> Json:
    """By turn: the agent's likeliest moves, and the one that was made."""
    record, moves = story.record, {}
    states = {moment.turn: moment.states[0] for moment in story.moments}
    made = dict(enumerate(record.actions))
    advice = advice_of(agent, record, range(record.game.players))
    for turn, chances in advice.probabilities.items():
        moves[turn] = [
            {
                "words": spectator.option(states[turn], action)["words"],
                "chance": chances[action],
                "made": action == made.get(turn),
            }
            for rank, action in enumerate(np.argsort(-chances, kind="stable").tolist())
            if action == made.get(turn) or (rank < _LIKELIEST and chances[action] > 0)
        ]
    return {"moves": moves, "greedy": advice.is_greedy, "sampled": advice.is_sampled}
