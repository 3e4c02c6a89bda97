"""Outside code that runs in this process: its time limit, and its random numbers."""

import random
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np

from agents.outside.base import AgentError, OutsideAgent, Session
from agents.outside.options import split_options
from game_core.game import Game


class PythonAgent(OutsideAgent[Session]):
    """A class or a function of the user's.

    Attributes:
        code: That class or function.
        options: Those that are left for it.
    """

    def __init__(self, game: Game, code: Callable[..., Any], options: Mapping[str, Any]) -> None:
        name = getattr(code, "__name__", type(code).__name__)
        handling, self.options = split_options(code, name, options)
        super().__init__(game, name, handling)
        self.code = code

    def seeded(self, seed: int) -> AbstractContextManager[object]:
        """Calls that run side by side share the global generators, which no seed can then fix."""
        return _global_generators(seed) if self.games_at_once == 1 else nullcontext()

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Call the code. Python cannot stop a late call, so that is left to a daemon thread."""
        if (seconds := self.handling.timeout) is None:
            return function(*arguments, **keywords)
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(function(*arguments, **keywords))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        if not wait([outcome], seconds).done:
            raise AgentError(f"{self.name} took longer than its timeout={seconds:g} seconds")
        return outcome.result()


@contextmanager
def _global_generators(seed: int) -> Iterator[None]:
    """Seed `random` and `np.random` for a while, and then put the caller's states back."""
    plain, numpys = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(plain)
        np.random.set_state(numpys)  # noqa: NPY002
