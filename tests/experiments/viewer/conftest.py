import contextlib

import numpy as np
import pytest

import agents
from experiments.viewer import hosting, server
from experiments.viewer.lobby import Lobby
from experiments.viewer.session import Session


@pytest.fixture
def sit(tmp_path):
    """Start a session in the test's folder, with one agent in every other seat."""
    sessions = []

    def start(agent, game=None, seat=0, seed=1, names=None, **rules):
        policy = agents.load(agent, game, **rules)
        players = policy.game.players
        names = names or [f"player {index}" for index in range(players)]
        sessions.append(Session([policy] * (players - 1), names, seat, tmp_path, seed))
        return sessions[-1]

    yield start
    for session in sessions:
        session.close()


class Server:
    """`hanalab play` on one free port, at which it can stop and start again."""

    def __init__(self):
        self.port, self._running = 0, contextlib.ExitStack()

    def __call__(self, session, notice="", is_chosen=True):
        self.stop()
        self.lobby = Lobby(session, is_chosen, notice)
        self._running.callback(self.lobby.close)
        listener = self._running.enter_context(hosting.listen(self.port))
        self._running.enter_context(hosting.serving(server.create_app(self.lobby), listener))
        self.port = listener.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"
        return self.address

    def stop(self):
        self._running.close()


@pytest.fixture
def serve():
    """Serve a session, in place of the last one, and return its address."""
    yield (served := Server())
    served.stop()


@pytest.fixture
def choose():
    """Pick any option but a play, so that a game of Hanabi lasts."""
    draws = np.random.default_rng(0)

    def pick(state):
        return int(draws.choice([o["action"] for o in state["options"] if o["kind"] != "play"]))

    return pick


@pytest.fixture
def play_on(choose):
    def play(session, moves=1000):
        for _ in range(moves):
            if session.mover == session.seat:
                session.move(choose(session.state()))
            elif not session.done:
                session.advance()
        return session

    return play
