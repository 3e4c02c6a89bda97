"""Hanamikoji in words for the seat to move."""

from collections.abc import Iterator

from game_core.types import Record
from hanamikoji_env.actions import card_name
from hanamikoji_env.config import COMPETITION, GIFT, KIND_NAMES, HanamikojiConfig
from hanamikoji_env.piles import cards_of
from hanamikoji_env.state import NONE, PLAYERS, face_up

_ACTIONS = (
    "lay 1 card face down; it counts for you at scoring",
    "lay 2 cards face down; they never count",
    "offer 3 cards; the opponent takes one, and you keep two",
    "offer 4 cards as two pairs; the opponent takes one pair, and you keep the other",
)


def describe(config: HanamikojiConfig, view: Record) -> dict[str, list[str]]:
    return {
        "Rules": list(_rules(config)),
        "History of this round": list(_history(config, view)) or ["No move has been made."],
        "Position": list(_position(config, view)),
    }


def _rules(config: HanamikojiConfig) -> Iterator[str]:
    geishas = " ".join(card_name(config, geisha) for geisha in range(config.geishas))
    yield f"You play Hanamikoji against one opponent, for the favour of the geishas {geishas}."
    yield "The digit is a geisha's charm, and also the number of her cards."
    yield f"Each round, one card is set aside unseen and each player gets {config.hand_size}."
    yield "A turn is a draw, and then one of these actions, each once in a round:"
    yield from (f"- {KIND_NAMES[kind]}: {_ACTIONS[kind]}." for kind in config.kinds)
    yield "After a round, each geisha favours whoever has more of her cards. A tie changes nothing."
    yield (
        f"{config.deck_size // 2 + 1} charm wins the match, or failing that "
        f"{config.geishas // 2 + 1} geishas. Otherwise the favours stay and a new round is dealt."
    )
    if config.max_rounds:
        yield f"Round {config.max_rounds} is the last. If it leaves no winner, most charm wins."


def _history(config: HanamikojiConfig, view: Record) -> Iterator[str]:
    used = [(view["used_on"][s, kind], s, kind) for s in range(PLAYERS) for kind in config.kinds]
    for turn, seat, kind in sorted(entry for entry in used if entry[0] != NONE):
        played, given = view["played"][seat, kind], view["given"][seat, kind]
        cards = _pile(config, played) if played else "face down"
        if kind == COMPETITION and not given:
            cards = f"{_pile(config, view['pair'])} | {_pile(config, played - view['pair'])}"
        answer = f"{_player(view, 1 - seat)} took {_pile(config, given)}" if given else "on offer"
        line = f"{turn + 1}. {_player(view, seat)}: {KIND_NAMES[kind]} {cards}"
        yield f"{line}; {answer}" if kind >= GIFT else line


def _position(config: HanamikojiConfig, view: Record) -> Iterator[str]:
    yield f"Round {view['round'] + 1}. Your hand: {_pile(config, view['hands'][view['viewer']])}."
    for seat in (view["viewer"], 1 - view["viewer"]):
        left = [KIND_NAMES[kind] for kind in config.kinds if view["used_on"][seat, kind] == NONE]
        yield (
            f"{_player(view, seat).capitalize()}: "
            f"favoured by {_pile(config, view['markers'][seat])}; "
            f"cards face up: {_pile(config, face_up(view, seat))}; "
            f"actions left: {', '.join(left) or 'none'}."
        )


def _player(view: Record, seat: int) -> str:
    return "you" if seat == view["viewer"] else "the opponent"


def _pile(config: HanamikojiConfig, pile: int) -> str:
    return " ".join(card_name(config, card) for card in cards_of(pile)) or "none"
