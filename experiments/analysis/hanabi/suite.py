"""The strangers of `hanalab teamwork`. Once released a suite is frozen: a change is a new one."""

from typing import NamedTuple

from game_core.errors import InputError, unknown

SEED = 19_000
"""The first partner's decks come from this seed, and each next partner's from the next."""
OWN_SEED = SEED - 1
"""The decks of all strangers whom a user adds."""

_RULES, _HABITS, _NETWORK = "rule bot", "human conventions", "self-play network"
_GROUNDED, _PROXY = "grounded network", "human proxy"
_BELIEVER, _MEMBER = "believer", "population member"

# No casual player signals by rank alone unless told to, so training beside `casual` meets neither.
_CAUTIOUS = (
    "casual,reading=single,signal=rank,discards=oldest_unhinted,certainty=1,wary=true,careful=true,"
    "saves=true,counts=true,chatter=6,slips=0.02,forgetting=0"
)
_RASH = (
    "casual,reading=newest,signal=rank,discards=random_unhinted,certainty=0.55,wary=true,"
    "careful=false,saves=false,counts=false,chatter=3,slips=0.05,forgetting=0.02"
)
# Each has a habit that `believer` never draws: `highest`, `middle` or `newest_color`.
_ANY_BELIEVER = (
    "believer,signal=any,reading=all,fresh=false,doubts=never,expires=never,order=highest,"
    "deduces=false,gambles=false,careful=true,picks=most,eager=false,saves=false,chatter=99,"
    "passes=oldest_rank,discards=middle,keeps=false,slips=0"
)
_COLOR_BELIEVER = (
    "believer,signal=color,reading=newest,fresh=true,doubts=never,expires=never,order=newest,"
    "deduces=true,gambles=true,careful=true,picks=first,eager=false,saves=false,chatter=6,"
    "passes=newest_color,discards=oldest,keeps=true,slips=0"
)
_RANK_BELIEVER = (
    "believer,signal=rank,reading=oldest,fresh=false,doubts=never,expires=on_play,order=highest,"
    "deduces=false,gambles=false,careful=true,picks=random,eager=false,saves=true,chatter=99,"
    "passes=harmless,discards=middle,keeps=false,slips=0"
)


class Stranger(NamedTuple):
    """A partner, who takes every seat but one.

    Attributes:
        agent: What `load` takes.
        best_response: The mean score of a response that was trained with this partner alone, if
            one was.
    """

    name: str
    kind: str
    agent: str
    best_response: float | None = None


_V1 = {
    2: (
        Stranger("outer", _RULES, "outer", 18.44),
        Stranger("van-den-bergh", _RULES, "van-den-bergh", 19.83),
        Stranger("cautious", _HABITS, _CAUTIOUS, 20.77),
        Stranger("rash", _HABITS, _RASH, 20.79),
        Stranger("forgetful", _HABITS, "forgetful:hgroup,rate=0.05", 19.71),
        Stranger("color", _NETWORK, "pretrained/hanabi-color-2p", 23.23),
        Stranger("rank", _NETWORK, "pretrained/hanabi-rank-2p", 22.97),
        Stranger("off-belief", _GROUNDED, "pretrained/hanabi-off-belief-2p", 21.43),
        Stranger("proxy", _PROXY, "pretrained/hanabi-proxy-2p", 21.62),
    ),
    3: (
        Stranger("outer", _RULES, "outer", 17.53),
        Stranger("van-den-bergh", _RULES, "van-den-bergh", 18.91),
        Stranger("cautious", _HABITS, _CAUTIOUS, 19.86),
        Stranger("rash", _HABITS, _RASH, 19.98),
        Stranger("forgetful", _HABITS, "forgetful:hgroup,rate=0.05", 18.4),
        Stranger("color", _NETWORK, "pretrained/hanabi-color-3p", 22.88),
        Stranger("rank", _NETWORK, "pretrained/hanabi-rank-3p", 22.76),
        Stranger("off-belief", _GROUNDED, "pretrained/hanabi-off-belief-3p", 19.99),
    ),
}
_BELIEVERS = (
    Stranger("any-believer", _BELIEVER, _ANY_BELIEVER),
    Stranger("color-believer", _BELIEVER, _COLOR_BELIEVER),
    Stranger("rank-believer", _BELIEVER, _RANK_BELIEVER),
)
_MEMBERS = {
    players: [
        Stranger(f"member-{k}", _MEMBER, f"pretrained/hanabi-member-{players}p-{k}")
        for k in range(size)
    ]
    for players, size in {2: 4, 3: 2}.items()
}

SUITES = {"v1": _V1, "v2": {n: (*_V1[n], *_BELIEVERS, *_MEMBERS[n]) for n in _V1}}
"""By version and number of players. A later version begins with the strangers of the earlier."""


def named(suite: str, players: int | None) -> tuple[str, int | None]:
    """The version that a suite's name asks for, and the number of players if that is known."""
    choices: dict[str, tuple[str, int | None]] = {version: (version, players) for version in SUITES}
    choices |= {f"teamwork-{n}p-{v}": (v, n) for v, sizes in SUITES.items() for n in sizes}
    if (name := str(suite).lower()) not in choices:
        raise unknown("suite", name, choices)
    if players not in (None, choices[name][1]):
        raise InputError(f"{name} is not for {players} players")
    return choices[name]
