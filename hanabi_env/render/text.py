"""A position in words. A card is its suit's letter and its rank, such as `R1`."""

from bisect import bisect_left

from game_core.types import Record
from hanabi_env.config import MAX_COLORS, MAX_RANKS, HanabiConfig
from hanabi_env.state import COLOR_HINT, DISCARD, HIDDEN, RANK_HINT

VERDICTS = (
    "The crowd boos.",
    "The crowd claps politely.",
    "The crowd is pleased, and will soon forget.",
    "The crowd cheers.",
    "The crowd will talk of this for weeks.",
    "The crowd is speechless: a perfect show.",
)
_BAND_TOPS = (5, 10, 15, 20)
_STANDARD_SCORE = MAX_COLORS * MAX_RANKS


def text(state: Record, config: HanabiConfig) -> str:
    """The whole table. Under each card are the suits and ranks that its hints allow."""
    heights = zip(config.suit_letters, state["fireworks"], strict=False)
    lines = [
        counters(state, config),
        "Fireworks: " + " ".join(f"{letter}{height}" for letter, height in heights),
        "Discards: " + (" ".join(card_name(c, config) for c in discards(state, config)) or "none"),
    ]
    width = config.suits + config.ranks + 3
    for seat in range(config.players):
        slots = hand(state, seat)
        faces = "".join(card_name(slot["card"], config).ljust(width) for slot in slots)
        hints = "".join(" ".join(allowed(slot, config)).ljust(width) for slot in slots)
        marker = ">" if is_to_move(state, seat) else " "
        lines += [f"{marker} player_{seat}  {faces}", f"{'hints':>10}  {hints}"]
    return "\n".join(line.rstrip() for line in lines + news(state, config))


def card_name(card: int, config: HanabiConfig) -> str:
    if card == HIDDEN:
        return "??"
    suit, rank = divmod(int(card), MAX_RANKS)
    return f"{config.suit_letters[suit]}{rank + 1}"


def hand(state: Record, seat: int) -> Record:
    return state["hands"][seat, : state["held"][seat]]


def is_to_move(state: Record, seat: int) -> bool:
    return seat == state["seat"] and not state["done"]


def discards(state: Record, config: HanabiConfig) -> list[int]:
    """The discarded and misplayed cards, sorted."""
    deck = config.deck
    return [deck[position] for position in members(state["discards"])]


def members(bits: int) -> list[int]:
    """The members of a set that is kept as bits."""
    return [i for i in range(int(bits).bit_length()) if int(bits) >> i & 1]


def allowed(slot: Record, config: HanabiConfig) -> tuple[str, str]:
    """The letters of the suits, and the ranks, that the hints on a card allow."""
    suits = "".join(config.suit_letters[suit] for suit in members(slot["suits"]))
    return suits, "".join(str(rank + 1) for rank in members(slot["ranks"]))


def counters(state: Record, config: HanabiConfig) -> str:
    return (
        f"Turn {state['turn']}   Hints {state['tokens']}/{config.max_information_tokens}   "
        f"Lives {state['lives']}/{config.max_life_tokens}   "
        f"Deck {config.deck_size - state['drawn']}   Score {state['score']}"
    )


def news(state: Record, config: HanabiConfig) -> list[str]:
    """The last move, if there was one, and the verdict on a finished game."""
    lines = [_describe(state["history"][state["turn"] - 1], config)] if state["turn"] else []
    if state["done"]:
        lines.append(f"Game over. {reaction(state, config)}")
    return lines


def reaction(state: Record, config: HanabiConfig) -> str:
    """The `verdict` on a game's score. Under `perfect` scoring, one point stands for every card."""
    worth = config.max_score if config.scoring == "perfect" else 1
    return verdict(worth * int(state["score"]), config.max_score)


def verdict(points: int, max_score: int) -> str:
    """What the crowd makes of a show. A game smaller than the standard one is scaled up to it."""
    if points == max_score:
        return VERDICTS[-1]
    return VERDICTS[bisect_left(_BAND_TOPS, points * max(1, _STANDARD_SCORE / max_score))]


def _describe(move: Record, config: HanabiConfig) -> str:
    mover, value = f"player_{move['seat']}", move["value"]
    if move["kind"] in (COLOR_HINT, RANK_HINT):
        named = config.suit_names[value] if move["kind"] == COLOR_HINT else f"rank {value + 1}"
        slots = ", ".join(map(str, members(move["slots"]))) or "none"
        return f"{mover} hinted {named} to player_{move['target']} (slots: {slots})."
    verb = "discarded" if move["kind"] == DISCARD else "played" if move["scored"] else "misplayed"
    return f"{mover} {verb} {card_name(value, config)}."
