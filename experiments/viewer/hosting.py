"""Serving an app to this machine alone.

Any page in the person's browser can aim requests at localhost, directly or through a name that it
rebinds. So a request must name this machine as its host, and have no origin but our own.
"""

import re
import socket
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import pydantic
import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from experiments.viewer import page
from experiments.viewer.session import OutOfTurnError
from game_core.errors import InputError, check_integer

HOST = "127.0.0.1"
MAX_BODY = 1024

_LOCAL = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # Any port, for the sake of `ssh -L`.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


Body = TypeVar("Body", bound=pydantic.BaseModel)


def guarded_app() -> FastAPI:
    """An app without routes, which refuses strangers and explains what goes wrong."""
    app = FastAPI(openapi_url=None)
    app.middleware("http")(_guard)
    for kind in (HTTPException, RequestValidationError, InputError, OSError):
        app.add_exception_handler(kind, _explain)
    return app


def listen(port: int) -> socket.socket:
    """A socket that only this machine can reach. Port 0 is any free one."""
    check_integer("the port", port, 0, 65535)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise InputError(
            f"cannot listen on port {port}: {reason}; `port=` 0 takes any free one"
        ) from None
    # Or else the body of each reply waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[Callable[[], object]]:
    """Serve for the length of a block, which gets a function that waits for an interruption.

    The server has a thread of its own, since a notebook's already runs an event loop.
    """
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(server.run, [listener])
        try:
            yield running.result
        finally:
            server.should_exit = True


async def _guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
    host = request.headers.get("host", "").lower()
    if not _LOCAL.fullmatch(host):
        response = _refusal(request, 403, f"this table answers only at {HOST} and localhost")
    elif request.headers.get("origin", f"http://{host}") != f"http://{host}":
        response = _refusal(request, 403, "this table answers only its own page")
    else:
        response = await proceed(request)
    response.headers.update(_HEADERS)
    return response


def body(model: type[Body]) -> Any:
    """A request's JSON, as a dependency. Reading stops at `MAX_BODY`, whatever was declared."""

    async def read(request: Request) -> Body:
        data = b""
        async for chunk in request.stream():
            if len(data := data + chunk) > MAX_BODY:
                raise HTTPException(413, f"a request may have at most {MAX_BODY:,} bytes")
        try:
            return model.model_validate_json(data)
        except pydantic.ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "the request"
            raise InputError(f"{where}: {problem['msg']}") from None

    return Depends(read)


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _refusal(request, error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        return _refusal(request, 400, error.errors()[0]["msg"])
    if isinstance(error, OSError):
        message = f"cannot save the game, so it stays as it was: {error.strerror}"
        return _refusal(request, 500, message)
    return _refusal(request, 409 if isinstance(error, OutOfTurnError) else 400, str(error))


def _refusal(request: Request, status: int, message: str) -> Response:
    """JSON, or a page where a person has come by the address bar or a link."""
    if "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(page.problem(message), status)
    return JSONResponse({"error": message}, status)
