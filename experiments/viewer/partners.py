"""Which agents a table offers, and which of them advises and reviews."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from agents import pretrained
from agents.loading import load
from agents.registry import AGENTS
from agents.search.base import Search
from agents.search.hanamikoji.cfr import Equilibrium
from agents.search.hanamikoji.tree import is_solvable
from experiments.viewer.games import kit_of
from experiments.viewer.names import unnumbered
from game_core.errors import InputError
from game_core.game import CHEATING, Game
from game_core.policy import Policy
from game_core.registry import blame

DEFAULT_PERSON = "human"

_AIMLESS = "random"


class Partner(NamedTuple):
    name: str
    policy: Policy


def listed(game: Game) -> dict[str, str]:
    """The agents of a game that have names, the default first, and a line on each.

    A bot may still refuse the game's rules when it is loaded.
    """
    kit, trained = kit_of(game), _trained(tuple(pretrained.shipped().values()))
    networks = [name for name, own in trained.items() if own == game]
    default, best = pretrained.partner_for(game, trained), pretrained.name_for(game, trained)
    networks.sort(key=lambda name: name != default)
    lines = {name: f"a network: {pretrained.summary(name)}" for name in networks}
    if best and kit.stakes:
        lines[f"search:{best}"] = f"{best}, improved by looking ahead, and slower"
    bots = {e.name: e.summary for e in AGENTS.entries() if e.game in (None, game.name)}
    order = [*kit.bots, *(name for name in bots if name != _AIMLESS), _AIMLESS]
    return lines | {name: bots[name] for name in order}


def offered(game: Game) -> dict[str, str]:
    """Those of the `listed` agents that play under the game's rules."""
    return {
        name: line
        for name, line in listed(game).items()
        if name not in AGENTS or _takes_rules(name, AGENTS[name], game)
    }


def person_seat(players: Sequence[str], person: str = DEFAULT_PERSON) -> int:
    """The seat of `person`, or else the first whose player is not a known agent, or else 0."""
    names, agents = unnumbered(players), {*AGENTS, *pretrained.shipped()}
    if person in names:
        return names.index(person)
    cores = (name.partition(",")[0].rpartition(":")[2] for name in names)
    return next((seat for seat, core in enumerate(cores) if core not in agents), 0)


def load_listed(name: str, game: Game) -> Partner:
    """Whoever supplies `name`, it cannot lead to a path or a module."""
    if name not in listed(game):
        raise InputError(f"{name!r} is not among the listed agents for these rules")
    return _load(name, game)


def default_partner(game: Game) -> Partner:
    """The pretrained agent, or else the best bot that takes these rules."""
    *choosy, last = filter(None, (pretrained.partner_for(game), *kit_of(game).bots))
    for name in choosy:
        try:
            return _load(name, game)
        except InputError:
            continue
    return _load(last, game)


def adviser(game: Game, players: Sequence[str], seated: Sequence[Partner] = ()) -> Partner:
    """Who suggests moves and reviews them at a table of `players`, without seeing hidden cards.

    Teammates play by their partner's conventions, so it is the first agent among them: one of those
    `seated`, or a listed one. Between opponents, or where none will do, it is the default partner.
    """
    known, names = dict(seated), listed(game)
    for name in unnumbered(players) if game.cooperative else ():
        try:
            policy = known.get(name) or (_load(name, game).policy if name in names else None)
        except InputError:
            continue
        if policy and policy.encoding != CHEATING and name != _AIMLESS:
            return without_search(Partner(name, policy))
    return default_partner(game)


def without_search(partner: Partner) -> Partner:
    """A search plays by its blueprint's conventions, and would search every past move again."""
    if isinstance(partner.policy, Search):
        return Partner(partner.name.removeprefix("search:").split(",")[0], partner.policy.agent)
    return partner


@functools.lru_cache(maxsize=1)
def _trained(folders: tuple[Path, ...]) -> dict[str, Game]:
    """The games of the shipped agents, read once, since the start screen asks after every key."""
    return dict(pretrained.games())


@functools.lru_cache(maxsize=1024)
def _takes_rules(name: str, factory: Callable[..., Policy], game: Game) -> bool:
    """A bot refuses rules when it is made, so this makes it, unless that would solve the game."""
    if factory is Equilibrium:
        return is_solvable(game)
    try:
        with blame(AGENTS.entry(name)):
            _load(name, game)
    except InputError:
        return False
    return True


def _load(name: str, game: Game) -> Partner:
    return Partner(name, load(name, game.name, **game.config.model_dump()))
