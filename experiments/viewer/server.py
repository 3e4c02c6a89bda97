"""The routes behind `hanalab play`."""

import json
import threading
from collections.abc import Callable, Iterator
from typing import Annotated

import pydantic
from fastapi import APIRouter, FastAPI, Query
from fastapi.responses import HTMLResponse, StreamingResponse

from experiments.viewer import page
from experiments.viewer.games import kit_of
from experiments.viewer.hosting import body, guarded_app
from experiments.viewer.lobby import Lobby
from experiments.viewer.narrator import Json
from experiments.viewer.replay import page_of
from experiments.viewer.review import Review
from experiments.viewer.session import OutOfTurnError, Session


class _Request(pydantic.BaseModel, strict=True, extra="forbid"):
    pass


class _Step(_Request):
    position: str


class _Move(_Step):
    action: int


class _Rules(_Request):
    game: str
    rules: dict[str, bool | int | float | str | None]


class _Seating(_Rules):
    partner: str
    seat: int


class _Saved(_Request):
    id: str


def create_app(lobby: Lobby) -> FastAPI:
    app, one_at_a_time = guarded_app(), threading.Lock()
    app.include_router(_table_routes(lobby, one_at_a_time))
    app.include_router(_start_routes(lobby, one_at_a_time))
    app.include_router(_replay_routes(lobby))
    return app


def _table_routes(lobby: Lobby, one_at_a_time: threading.Lock) -> APIRouter:
    routes = APIRouter()

    def told() -> Json:
        return lobby.session.state() | {
            "table": _table_of(lobby.session),
            "chosen": lobby.is_chosen,
        }

    def session_at(step: _Step) -> Session:
        if step.position != lobby.session.position:
            raise OutOfTurnError("the game has moved on since that position")
        return lobby.session

    def change(step: _Step, make: Callable[[Session], None]) -> Json:
        with one_at_a_time:
            make(session_at(step))
            lobby.is_chosen = True
            return told()

    @routes.get("/")
    def table() -> HTMLResponse:
        if not lobby.is_chosen:
            return _start_page(lobby)
        session = lobby.session
        data = {"seat": session.seat, "notice": lobby.notice, "table": _table_of(session)}
        has = {"hasReview": bool(session.kit.stakes), "hasHabits": bool(session.kit.habits)}
        return HTMLResponse(page.of_game("play", session.narrator, data | has))

    @routes.get("/position")
    def position() -> Json:
        """A page asks often, so this waits for no agent."""
        return {"position": lobby.session.position}

    @routes.get("/state")
    def state() -> Json:
        with one_at_a_time:
            return told()

    @routes.get("/habits")
    def habits() -> list[Json]:
        return lobby.session.habits

    @routes.post("/move")
    def move(move: Annotated[_Move, body(_Move)]) -> Json:
        return change(move, lambda session: session.move(move.action))

    @routes.post("/advance")
    def advance(step: Annotated[_Step, body(_Step)]) -> Json:
        return change(step, Session.advance)

    @routes.post("/new")
    def new(step: Annotated[_Step, body(_Step)]) -> Json:
        return change(step, Session.deal_again)

    @routes.post("/suggest")
    def suggest(step: Annotated[_Step, body(_Step)]) -> Json:
        with one_at_a_time:
            return session_at(step).suggest()

    return routes


def _start_routes(lobby: Lobby, one_at_a_time: threading.Lock) -> APIRouter:
    routes = APIRouter()

    @routes.get("/start")
    def start() -> HTMLResponse:
        return _start_page(lobby)

    @routes.get("/saved")
    def saved(skip: Annotated[int, Query(ge=0)] = 0) -> Json:
        return lobby.saved(skip)

    @routes.post("/offer")
    def offer(asked: Annotated[_Rules, body(_Rules)]) -> Json:
        return lobby.offer(asked.game, asked.rules)

    @routes.post("/sit")
    def sit(asked: Annotated[_Seating, body(_Seating)]) -> Json:
        with one_at_a_time:
            lobby.sit(asked.game, asked.rules, asked.partner, asked.seat)
            return {"position": lobby.session.position}

    @routes.post("/resume")
    def resume(game: Annotated[_Saved, body(_Saved)]) -> Json:
        with one_at_a_time:
            lobby.resume(game.id)
            return {"position": lobby.session.position}

    return routes


def _replay_routes(lobby: Lobby) -> APIRouter:
    routes = APIRouter()
    reviewed: dict[str, list[str]] = {}

    @routes.get("/replay")
    def last_replay() -> HTMLResponse:
        return replay(lobby.session.saves.path.stem)

    @routes.get("/games/{game_id}/replay")
    def replay(game_id: str) -> HTMLResponse:
        record = lobby.finished(game_id)
        name, policy = lobby.commentator(record)
        more = {
            "address": f"/games/{game_id}/replay",
            "home": lobby.seat_in(record),
            "hasReview": bool(kit_of(record.game).stakes),
        }
        return HTMLResponse(page_of(record, policy, name, more).html)

    @routes.get("/games/{game_id}/review")
    def review(game_id: str) -> HTMLResponse:
        record = lobby.finished(game_id)
        agent = lobby.adviser(record)
        more = {
            "address": f"/games/{game_id}/review",
            "home": lobby.seat_in(record),
            "review": Review(record, agent).summary(),
        }
        return HTMLResponse(page_of(record, agent.policy, agent.name, more).html)

    @routes.get("/games/{game_id}/costs")
    def costs(game_id: str) -> StreamingResponse:
        """The review's moves, a line of JSON for each as soon as it is measured."""
        record = lobby.finished(game_id)

        def measure(review: Review) -> Iterator[str]:
            lines = []
            for move in review.moves():
                lines.append(json.dumps(move) + "\n")
                yield lines[-1]
            reviewed[game_id] = lines

        lines = reviewed.get(game_id) or measure(Review(record, lobby.adviser(record)))
        return StreamingResponse(lines, media_type="application/jsonl")

    return routes


def _start_page(lobby: Lobby) -> HTMLResponse:
    return HTMLResponse(page.start({"games": lobby.games(), "current": lobby.current()}))


def _table_of(session: Session) -> str:
    """All that a page of play takes for granted. If this changes, the page must load again."""
    return json.dumps([repr(session.game), session.names, session.seat])
