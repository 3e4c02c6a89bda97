"""`hanalab.play`"""

import contextlib
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence

from rich.console import Console

from agents import pretrained
from agents.loading import Agent
from agents.registry import DEFAULT_GAME, make_game
from experiments.analysis.teams import Agents, Rules, Team, as_list, with_players
from experiments.api.replay import describe
from experiments.extras import require_extra
from experiments.reports.outputs import PathLike
from experiments.reports.provenance import provenance
from experiments.reports.results import Result
from experiments.reports.tables import printable
from experiments.viewer import terminal as typed
from experiments.viewer.lobby import Lobby
from experiments.viewer.names import numbered
from experiments.viewer.partners import DEFAULT_PERSON, Partner, default_partner
from experiments.viewer.session import Session
from game_core.errors import InputError, check_integer
from game_core.files import target_path

MAX_NAME = 40


def play(
    agents: Agents = (),
    *,
    game: str | None = None,
    players: int | None = None,
    rules: Rules | None = None,
    terminal: bool = False,
    seat: int = 0,
    name: str = DEFAULT_PERSON,
    out: PathLike = "games",
    seed: int | None = None,
    port: int = 8421,
    browser: bool = True,
) -> Result:
    """Play with agents, in the browser until interrupted, or in the terminal.

    An unfinished game is resumed. With neither agents nor rules, the page opens at a start screen.

    Args:
        agents: One agent for all other seats, or one for each; by default a pretrained one.
        game: The game that bots play; hanabi by default.
        players: The number of players; 2 by default.
        rules: Other rule options.
        terminal: Play by typing.
        seat: Your seat. Seat 0 moves first.
        name: Your name in the saved games.
        out: The folder in which games are saved.
        seed: Fixes the deals, and any randomness in the agents.
        port: The page's port on this machine; 0 for any free one.
        browser: Open the page, and not only print its address.

    Returns:
        What `replay` tells of the last game at the table, such as `score`, `finished` and `file`.
        The file is None if nobody has moved.
    """
    if not (
        isinstance(name, str) and name.strip() and len(name) <= MAX_NAME and name.isprintable()
    ):
        raise InputError(f"`name=` must be 1 to {MAX_NAME} printable characters")
    if not terminal:
        require_extra("play", "fastapi", "uvicorn", user="the page, unlike `terminal=True`,")
    folder, named, rules = target_path(out), as_list(agents), with_players(rules, players)
    partners, notice = (_named(named, game, rules), "") if named else _by_default(game, rules)
    names = [printable(partner.name) for partner in partners]
    names.insert(check_integer("`seat=`", seat, 0, len(partners)), name)
    is_chosen = bool(named or game or rules or seat)

    notes = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)
    with contextlib.ExitStack() as stack:
        listener = None if terminal else stack.enter_context(_listen(port))
        with notes.status("Setting the table. The first time, this compiles for a while."):
            session = Session([p.policy for p in partners], numbered(names), seat, folder, seed)
        lobby = stack.enter_context(contextlib.closing(Lobby(session, is_chosen, notice)))
        if notice:
            notes.print(notice)
        if session.story.record.actions and (is_chosen or terminal):
            notes.print(printable(f"Resuming {session.saves.path}"))
        with contextlib.suppress(KeyboardInterrupt):  # Nothing is lost.
            if listener:
                _serve(lobby, listener, browser)
            else:
                typed.play(session, Console(markup=False, highlight=False, emoji=False))

    session, record = lobby.session, lobby.session.story.record
    if file := str(session.saves.path) if record.actions else None:
        notes.print(printable(f"The game is saved in {file}"))
    made = provenance([partner.name for partner in session.partners], session.game, seed)
    return Result(describe([record])[0], file=file, provenance=made)


def _by_default(name: str | None, rules: Rules) -> tuple[list[Partner], str]:
    """The default partner in every other seat, and a line to say so if that is a bot."""
    game = make_game(name or DEFAULT_GAME, rules)
    partner = default_partner(game)
    notice = f"No pretrained agent knows these rules, so the bot {partner.name} plays."
    return [partner] * (game.players - 1), notice * (partner.name not in pretrained.shipped())


def _named(agents: Sequence[Agent], game: str | None, rules: Rules) -> list[Partner]:
    team = Team.beside_caller(agents, game, rules)
    return list(map(Partner, team.names, team.policies))


def _listen(port: int) -> socket.socket:
    from experiments.viewer import hosting  # Only the page needs the extra.

    return hosting.listen(port)


def _serve(lobby: Lobby, listener: socket.socket, browser: bool) -> None:
    from experiments.viewer import hosting, server

    address = f"http://{hosting.HOST}:{listener.getsockname()[1]}/"
    print(f"The table is at {address} (Ctrl-C to stop)", flush=True)
    if browser and _has_screen():
        # Some launchers wait for the browser, which waits for the page.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with hosting.serving(server.create_app(lobby), listener) as wait:
        wait()


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
