"""`hanalab list`"""

from typing import Any

from agents import pretrained
from agents.loading import WRAPPERS, load
from agents.registry import BOTS, GAMES
from experiments.cli.options import AsJson
from experiments.cli.output import print_json, print_table
from experiments.training.config_files import shipped_configs


def command(*, json: AsJson = False) -> None:
    """Show the games, agents and configs that have names."""
    games = {name: list(game.create().layouts) for name, game in GAMES.items()}
    wrappers = {f"{name}:AGENT": wrapper for name, wrapper in WRAPPERS.items()}
    listing: dict[str, list[dict[str, Any]]] = {
        "games": [{"name": name, "encodings": encodings} for name, encodings in games.items()],
        "agents": [
            *(
                {"name": name, "game": bot.game or "any", "summary": bot.summary}
                for name, bot in (BOTS | wrappers).items()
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
