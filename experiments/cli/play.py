"""`hanalab play`"""

import contextlib
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from agents import pretrained
from agents.registry import DEFAULT_GAME, make_bot, make_game
from experiments.cli import output
from experiments.cli.options import ANY_TABLE, TableOptions
from experiments.extras import require_extra
from experiments.viewer import terminal as typed
from experiments.viewer.games import kit_of
from experiments.viewer.session import Session
from game_core.errors import InputError, check_integer
from game_core.files import target_path
from game_core.game import Game
from game_core.policy import Policy

MAX_NAME = 40


def command(
    *agents: str,
    table: TableOptions = ANY_TABLE,
    terminal: bool = False,
    seat: int = 0,
    name: str = "human",
    out: Path = Path("games"),
    seed: int | None = None,
    port: int = 8421,
    no_browser: bool = False,
) -> None:
    """Play with agents, in the browser or the terminal. An unfinished game is resumed.

    Args:
        agents: One agent for all other seats, or one for each; by default a pretrained one.
        terminal: Play here, by typing.
        seat: Your seat. Seat 0 moves first.
        name: Your name in the saved games.
        out: The folder in which games are saved.
        seed: Fixes the deals, and any randomness in the agents.
        port: The page's port on this machine; 0 for any free one.
        no_browser: Only print the page's address.
    """
    if not (name.strip() and len(name) <= MAX_NAME and name.isprintable()):
        raise InputError(f"--name must be 1 to {MAX_NAME} printable characters")
    if not terminal:
        require_extra("play", "fastapi", "uvicorn", user="the page, unlike --terminal,")
    out, notice = target_path(out), ""
    if not agents:
        agents, notice = _default_agent(table)
    team, names = _team(agents, table)
    names.insert(check_integer("--seat", seat, 0, len(team)), name)
    names = [f"{n} {index}" if names.count(n) > 1 else n for index, n in enumerate(names)]

    if notice:
        _say(notice)
    if terminal:
        with _seated(team, names, seat, out, seed) as session:
            typed.play(session, output.out)
        return

    from experiments.viewer import server  # Only the page needs the extra.

    with (
        server.listen(port) as listener,
        _seated(team, names, seat, out, seed) as session,
    ):
        address = f"http://{server.HOST}:{listener.getsockname()[1]}/"
        print(f"The table is at {address} (Ctrl-C to stop)", flush=True)
        if not no_browser and _has_screen():
            # Some launchers wait for the browser, which waits for the page.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.create_server(server.create_app(session, notice)).run([listener])


def _default_agent(table: TableOptions) -> tuple[tuple[str], str]:
    """The pretrained agent, or else the best bot that takes these rules, and a line to say so."""
    game = make_game(table.game or DEFAULT_GAME, table.rules())
    if name := pretrained.name_for(game):
        return (name,), ""
    bot = next(bot for bot in kit_of(game).bots if _can_play(bot, game))
    return (bot,), f"No pretrained agent knows these rules, so the bot {bot} plays."


def _can_play(bot: str, game: Game) -> bool:
    try:
        make_bot(bot, game, {})
    except InputError:
        return False
    return True


def _team(agents: Sequence[str], table: TableOptions) -> tuple[list[Policy], list[str]]:
    """The policy and the name of each seat but the person's."""
    if len(agents) > 1 and "players" not in table.rules():
        table = replace(table, players=len(agents) + 1)
    team = table.load(agents)
    others = team[0].game.players - 1
    if len(team) not in (1, others):
        raise InputError(f"name 1 agent, or one for each other seat ({others}), not {len(team)}")
    copies = others // len(team)
    return team * copies, list(map(output.printable, agents)) * copies


@contextlib.contextmanager
def _seated(
    team: Sequence[Policy], names: Sequence[str], seat: int, folder: Path, seed: int | None
) -> Iterator[Session]:
    """A session that Ctrl-C ends without complaint, since nothing is lost."""
    with output.err.status("Setting the table. The first time, this compiles for a while."):
        session = Session(team, names, seat, folder, seed)
    with contextlib.closing(session):
        if session.story.record.actions:
            _say(f"Resuming {session.saves.path}")
        with contextlib.suppress(KeyboardInterrupt):
            yield session
        if session.story.record.actions:
            _say(f"The game is saved in {session.saves.path}")


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())


def _say(line: str) -> None:
    print(output.printable(line), file=sys.stderr)
