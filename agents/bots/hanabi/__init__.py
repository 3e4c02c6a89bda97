"""Hanabi's rule-based agents."""

from collections.abc import Callable

from agents.bots.hanabi.believer import Believer
from agents.bots.hanabi.casual import Casual
from agents.bots.hanabi.cheating import Cheating
from agents.bots.hanabi.hat import Hat
from agents.bots.hanabi.hgroup.bot import HGroup
from agents.bots.hanabi.rule_list import Rule, RuleList
from game_core.policy import Policy
from hanabi_env.game import Hanabi


def _listed(summary: str, *rules: Rule) -> tuple[Callable[[Hanabi], Policy], str]:
    return lambda game: RuleList(game, rules), summary


BOTS: dict[str, tuple[Callable[..., Policy], str]] = {
    "internal": _listed(
        "plays safe, and ignores what partners already know",
        Rule.PLAY_SAFE,
        Rule.DISCARD_DEAD,
        Rule.HINT_PLAYABLE,
        Rule.HINT_RANDOM,
        Rule.DISCARD_RANDOM,
    ),
    "outer": _listed(
        "plays safe, and tells partners what they lack",
        Rule.PLAY_SAFE,
        Rule.DISCARD_DEAD,
        Rule.HINT_USEFUL,
        Rule.HINT_UNKNOWN,
        Rule.DISCARD_RANDOM,
    ),
    "iggi": _listed(
        "plays safe, hints playable cards, discards its oldest",
        Rule.PLAY_SAFE,
        Rule.HINT_USEFUL,
        Rule.DISCARD_DEAD,
        Rule.DISCARD_OLDEST,
        Rule.HINT_RANDOM,
    ),
    "piers": _listed(
        "like iggi, but takes risks while it has a life to spare",
        Rule.PLAY_LAST_GAMBLE,
        Rule.PLAY_SAFE,
        Rule.PLAY_LIKELY,
        Rule.HINT_USEFUL,
        Rule.HINT_DEAD_IF_FEW_TOKENS,
        Rule.DISCARD_DEAD,
        Rule.DISCARD_OLDEST,
        Rule.HINT_RANDOM,
        Rule.DISCARD_RANDOM,
    ),
    "van-den-bergh": _listed(
        "takes risks, hints often, discards what is likeliest dead",
        Rule.PLAY_LIKELY,
        Rule.PLAY_SAFE,
        Rule.DISCARD_DEAD,
        Rule.HINT_USEFUL,
        Rule.HINT_DEAD,
        Rule.HINT_MOST,
        Rule.DISCARD_LIKELIEST_DEAD,
    ),
    "flawed": _listed(
        "plays recklessly and hints at random: a poor partner on purpose",
        Rule.PLAY_SAFE,
        Rule.PLAY_RECKLESSLY,
        Rule.HINT_RANDOM,
        Rule.DISCARD_DEAD,
        Rule.DISCARD_OLDEST,
        Rule.DISCARD_RANDOM,
    ),
    "casual": (Casual, "the habits of casual players, drawn anew for each game unless given"),
    "believer": (Believer, "plays what a hint points at, unchecked; its habits are drawn too"),
    "hgroup": (HGroup, "the basic conventions of human players"),
    "hat": (Hat, "hat guessing: each hint is a code that informs all partners"),
    "cheating": (Cheating, "sees its own cards: a ceiling for the others"),
}
