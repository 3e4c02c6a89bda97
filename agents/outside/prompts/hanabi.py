"""Hanabi in words for the seat to move. Partners are counted from it, as in the names of moves."""

from collections.abc import Iterable, Iterator

from game_core.types import Record
from hanabi_env.config import MAX_RANKS, HanabiConfig
from hanabi_env.render.text import discards, hand, members
from hanabi_env.state import BY_COLOR, BY_RANK, COLOR_HINT, DISCARD, HIDDEN

_SCORING = {
    "strict": "The score is the number of cards on the fireworks, or 0 if the game is lost.",
    "lenient": "The score is the number of cards on the fireworks, even if the game is lost.",
    "perfect": "The score is 1 if every firework is finished, and otherwise 0.",
}
_ENDINGS = {
    "last_round": "Once the deck's last card is drawn, every player has one more turn.",
    "all_or_nothing": (
        "Play goes on after the deck is empty. The game is lost once a firework cannot be "
        "finished, or the player to move has neither a card nor a hint token."
    ),
}
_EXTRA_SUITS = {
    "rainbow": "No hint can name rainbow, but every colour hint touches rainbow cards.",
    "black": "Black has only one card of each rank.",
}


def describe(config: HanabiConfig, view: Record) -> dict[str, list[str]]:
    first = max(0, view["turn"] - 1) if config.observation_type == "minimal" else 0
    history = [
        f"{turn + 1}. {_move(config, view, view['history'][turn])}"
        for turn in range(first, view["turn"])
    ]
    return {
        "Rules": [line for line in _rules(config) if line],
        "History": history or ["No move has been made."],
        "Position": list(_position(config, view)),
    }


def _rules(config: HanabiConfig) -> Iterator[str]:
    ranks = [rank + 1 for rank in range(config.ranks) for _ in range(config.copies(0, rank))]
    tokens = config.max_information_tokens
    yield f"You are one of {config.players} players of Hanabi, who win or lose together."
    yield "Player +1 moves after you, and so on round the table."
    yield f"The suits are {_listed(config.suit_names)}. Each has the ranks {_listed(ranks)}."
    yield _EXTRA_SUITS.get(config.extra_suit, "")
    yield f"The team builds a firework in each suit, in order from 1 to {config.ranks}."
    own = "and your own" if config.observation_type == "seer" else "but not your own"
    yield f"Each player holds {config.hand_size} cards. You see the others' cards, {own}."
    yield "Slot 0 is the oldest. When a card leaves, newer ones move down and a draw comes last."
    yield "A turn is one of these:"
    reward = "Any card that fits" if config.token_on == "any_play" else "Finishing a firework"
    yield (
        "- Play a card. If it is not the next of its firework, it is discarded and a life is lost. "
        f"{reward} earns a hint token, up to {tokens}."
    )
    limit = "" if config.discard_at_max_tokens else f" This is not allowed with all {tokens}."
    yield f"- Discard a card, which earns a hint token.{limit}"
    yield (
        "- Spend a hint token to show a partner all their cards of one colour or of one rank. "
        f"The hint {'may touch no card' if config.empty_hints else 'must touch a card'}."
    )
    yield f"The game is lost with the last life; the team starts with {config.max_life_tokens}."
    yield _ENDINGS[config.ending]
    yield _SCORING[config.scoring]


def _position(config: HanabiConfig, view: Record) -> Iterator[str]:
    heights = zip(config.suit_names, view["fireworks"], strict=False)
    in_deck = config.deck_size - view["drawn"]
    yield f"Hint tokens: {view['tokens']}. Lives: {view['lives']}. Cards in the deck: {in_deck}."
    if not in_deck and config.ending == "last_round":
        yield f"Turns left, with this one: {view['turns_left']}."
    yield f"Fireworks: {_listed(f'{suit} {height}' for suit, height in heights)}."
    yield f"Discards: {_listed(_card(config, card) for card in discards(view, config))}."
    for offset in range(config.players):
        yield f"The cards of player +{offset}:" if offset else "Your cards:"
        for index, slot in enumerate(hand(view, (view["viewer"] + offset) % config.players)):
            suits = _listed(config.suit_names[suit] for suit in members(slot["suits"]))
            ranks = _listed(rank + 1 for rank in members(slot["ranks"]))
            touched = "touched" if slot["marks"] & (BY_COLOR | BY_RANK) else "untouched"
            face = _card(config, slot["card"])
            yield f"- slot {index}: {face} ({touched}; hints allow {suits} and {ranks})"


def _move(config: HanabiConfig, view: Record, move: Record) -> str:
    def player(seat: int) -> str:
        offset = (seat - view["viewer"]) % config.players
        return f"player +{offset}" if offset else "you"

    mover, value, slots = player(move["seat"]), move["value"], _listed(members(move["slots"]))
    if move["kind"] >= COLOR_HINT:
        named = config.suit_names[value] if move["kind"] == COLOR_HINT else f"rank {value + 1}"
        return f"{mover} hinted {named} to {player(move['target'])}; slots touched: {slots}"
    verb = "discarded" if move["kind"] == DISCARD else "played" if move["scored"] else "misplayed"
    return f"{mover} {verb} {_card(config, value)} from slot {slots}"


def _card(config: HanabiConfig, card: int) -> str:
    suit, rank = divmod(int(card), MAX_RANKS)
    return "unseen" if card == HIDDEN else f"{config.suit_names[suit]} {rank + 1}"


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items)) or "none"
