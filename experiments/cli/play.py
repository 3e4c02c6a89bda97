"""`hanalab play`"""

from pathlib import Path

from experiments.api.play import play
from experiments.cli.options import ANY_TABLE, TableOptions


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
    play(
        agents,
        **table.keywords(),
        terminal=terminal,
        seat=seat,
        name=name,
        out=out,
        seed=seed,
        port=port,
        browser=not no_browser,
    )
