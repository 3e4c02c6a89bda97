"""Between hanab.live's variants and options and our rule options.

What the site has no word for is kept under a key of our own, which the site ignores.
"""

from typing import Any

from game_core.errors import InputError
from game_core.records.text import Fields, shown
from hanabi_env.config import HAND_SIZES, HanabiConfig

OWN_KEY = "hanalab"
FORMAT_VERSION = 2
"""Version 2 adds `actions`. A game that has none is still written as version 1."""

VARIANTS = {
    "No Variant": (5, "none"),
    "6 Suits": (5, "plain"),
    "4 Suits": (4, "none"),
    "3 Suits": (3, "none"),
    **{f"Rainbow ({suits} Suits)": (suits - 1, "rainbow") for suits in (6, 5, 4, 3)},
    **{f"Black ({suits} Suits)": (suits - 1, "black") for suits in (6, 5)},
}
"""For each variant, our `colors` and `extra_suit`."""

VARIANT_IDS = {
    **{0: "No Variant", 1: "6 Suits", 15: "4 Suits", 18: "3 Suits"},
    **{3: "Rainbow (6 Suits)", 16: "Rainbow (5 Suits)", 17: "Rainbow (4 Suits)"},
    **{19: "Rainbow (3 Suits)", 2: "Black (6 Suits)", 21: "Black (5 Suits)"},
}

_SITE_COLORS = ("red", "yellow", "green", "blue", "purple")
_ORDER_OF_ADDING = ("red", "blue", "green", "yellow", "purple")

_FORMER_NAMES = {"six suits": "6 Suits", "four suits": "4 Suits", "three suits": "3 Suits"}
_SPELLINGS = {name.lower(): name for name in VARIANTS} | _FORMER_NAMES

_READ = (
    *("variant", "variantName", "variantID", "startingPlayer", "detrimentalCharacters"),
    *("emptyClues", "oneExtraCard", "oneLessCard", "allOrNothing", "deckPlays"),
)
# None of these changes what a move does.
_HARMLESS = (
    *("timed", "timeBase", "timePerTurn", "speedrun", "cardCycle"),
    *("numPlayers", "maxPlayers", "tableName"),
)
_KNOWN = {key.lower() for key in _READ + _HARMLESS}


def read_rules(game: Fields, players: int) -> dict[str, Any]:
    """The rule options that a game states."""
    options = Fields(game.get("options", {}), '"options"')
    for key, value in options.values.items():
        if value and key not in _KNOWN:
            raise InputError(f"the option {shown(key)} is unknown, and might change the rules")
    if options.switch("detrimentalCharacters") and game.get("characters"):
        raise InputError('the handicaps of "detrimentalCharacters" are not supported')

    rules: dict[str, Any] = {"players": players}
    if (variant := _variant(game, options)) != "No Variant":
        rules["colors"], rules["extra_suit"] = VARIANTS[variant]
    if extra := options.switch("oneExtraCard") - options.switch("oneLessCard"):
        rules["hand_size"] = HAND_SIZES[players] + extra
    if options.switch("emptyClues"):
        rules["empty_hints"] = True
    if options.switch("allOrNothing"):
        rules["ending"] = "all_or_nothing"
    return rules | Fields(own_entries(game).get("rules", {}), '"rules"').values


def write_rules(config: HanabiConfig) -> dict[str, Any]:
    """The entries of a game's JSON that state its rules."""
    suits = config.colors, config.extra_suit
    extra_cards = config.hand_size - HAND_SIZES[config.players]
    stated = {
        "variant": next((name for name in VARIANTS if VARIANTS[name] == suits), None),
        "oneExtraCard": extra_cards == 1,
        "oneLessCard": extra_cards == -1,
        "emptyClues": config.empty_hints,
        "allOrNothing": config.ending == "all_or_nothing",
    }
    options = {key: value for key, value in stated.items() if value}
    as_read = Fields({"options": {key.lower(): value for key, value in options.items()}}, "a game")
    usual = HanabiConfig(players=config.players).model_dump()
    implied = usual | read_rules(as_read, config.players)
    rest = {key: value for key, value in config if value != implied[key]}
    return {"options": options, OWN_KEY: {"version": 1, "rules": rest}}


def own_entries(game: Fields) -> Fields:
    """What a game has under our own key."""
    own = Fields(game.get(OWN_KEY, {"version": 1}), f'"{OWN_KEY}"')
    own.require_version(FORMAT_VERSION)
    return own


def site_suit_names(config: HanabiConfig) -> tuple[str, ...]:
    """What the site calls each suit. With few colours it leaves out yellow, and then green."""
    present = _ORDER_OF_ADDING[: config.colors]
    return *(name for name in _SITE_COLORS if name in present), *config.suit_names[config.colors :]


def _variant(game: Fields, options: Fields) -> str:
    given = [
        place[key]
        for place in (options, game)
        for key in ("variant", "variantName")
        if key in place
    ]
    if not given and (number := options.get("variantID")):
        if not (isinstance(number, int) and number in VARIANT_IDS):
            raise InputError(
                f"the variant has only a number, {shown(number)}, which is that of none of these: "
                f"{', '.join(VARIANTS)}"
            )
        return VARIANT_IDS[number]
    names = set()
    for name in given or ["No Variant"]:
        if (spelling := " ".join(str(name).lower().split())) not in _SPELLINGS:
            raise InputError(
                f"the variant {shown(name)} is not supported; these are: {', '.join(VARIANTS)}"
            )
        names.add(_SPELLINGS[spelling])
    if len(names) > 1:
        raise InputError(f"it names two variants: {' and '.join(sorted(names))}")
    return names.pop()
