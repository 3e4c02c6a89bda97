"""`hanalab list`"""

from typing import Any

from agents import pretrained
from agents.loading import load
from agents.registry import AGENTS, GAMES, WRAPPERS, make_game
from experiments.cli.options import AsJson
from experiments.cli.output import print_json, print_table
from experiments.training.config_files import shipped_configs


def command(*, json: AsJson = False) -> None:
    """Show the games, agents and configs that have names."""
    games = {name: list(make_game(name, {}).layouts) for name in GAMES}
    wrappers = {f"{entry.name}:AGENT": entry for entry in WRAPPERS.entries()}
    bots = {entry.name: entry for entry in AGENTS.entries()}
    listing: dict[str, list[dict[str, Any]]] = {
        "games": [{"name": name, "encodings": encodings} for name, encodings in games.items()],
        "agents": [
            *(
                {"name": name, "game": bot.game or "any", "summary": bot.summary}
                for name, bot in (bots | wrappers).items()
            ),
            *(
                {"name": name, "game": load(path).game.name, "summary": pretrained.summary(name)}
                for name, path in pretrained.shipped().items()
            ),
        ],
        "configs": [{"name": name, "summary": text} for name, text in shipped_configs().items()],
    }
    if json:
        print_json(listing)
        return
    for title, entries in listing.items():
        rows = [[v if isinstance(v, str) else ", ".join(v) for v in e.values()] for e in entries]
        print_table(title.capitalize(), list(entries[0]), rows)
