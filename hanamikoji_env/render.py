"""A state as text or as a picture, for a spectator who sees both hands."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from game_core.types import Array, Record
from hanamikoji_env.actions import card_name
from hanamikoji_env.config import COMPETITION, KIND_NAMES, SECRET, TRADE_OFF, HanamikojiConfig
from hanamikoji_env.piles import cards_of, copies
from hanamikoji_env.state import NONE, PLAYERS, face_up, on_offer

_GEISHA_COLORS = ("#c8453c", "#b8901c", "#8a5fb5", "#3b7cc4", "#d9742b", "#3f9460", "#cf5f97")
_PAPER, _INK, _FAINT = "#f5efe2", "#2b2622", "#b5ab99"
_WIDTH, _HEIGHT, _MARGIN = 640, 480, 16
_CARD_WIDTH, _CARD_HEIGHT, _GAP = 30, 40, 4
_COLUMN = (_WIDTH - 2 * _MARGIN) // len(_GEISHA_COLORS)
_MIDDLE = 232  # The line of the geishas. Seat 0 sits below it, and seat 1 above.


def text(config: HanamikojiConfig, state: Record) -> str:
    geishas = range(config.geishas)

    def names(pile: int) -> str:
        return " ".join(card_name(config, card) for card in cards_of(pile)) or "-"

    def side(seat: int) -> list[str]:
        stars = ["*" * copies(state["markers"][seat], geisha) for geisha in geishas]
        return [f"{copies(face_up(state, seat), geisha)}{stars[geisha]}" for geisha in geishas]

    rows = {"geisha": [card_name(config, geisha) for geisha in geishas]}
    rows |= {f"player_{seat}": side(seat) for seat in range(PLAYERS)}
    lines = [_headline(config, state)]
    lines += [f"{label:10}{''.join(f'{c:4}' for c in row)}".rstrip() for label, row in rows.items()]
    for seat in range(PLAYERS):
        piles = [f"{label} {names(pile)}" for label, pile in _private_piles(config, state, seat)]
        lines.append(f"player_{seat}: {'; '.join(piles)}; {_unused(config, state, seat)}")
    if state["offer"] != NONE:
        lines.append(f"on offer: {' | '.join(map(names, _offered_piles(state)))}")
    return "\n".join(lines)


def image(config: HanamikojiConfig, state: Record) -> Array:
    canvas = _Canvas(config)
    canvas.write(_MARGIN, 18, _headline(config, state), size=16)
    for geisha in range(config.geishas):
        canvas.geisha(state, geisha)
    for seat, (top, caption) in enumerate([(_MIDDLE + 146, 464), (58, _MIDDLE - 118)]):
        x = _MARGIN
        for label, pile in _private_piles(config, state, seat):
            x = canvas.pile(x, top, label, pile)
        if state["offer"] != NONE and state["seat"] != seat:
            for pile in _offered_piles(state):
                x = canvas.pile(x, top, "on offer", pile)
        canvas.write(_MARGIN, caption, f"player_{seat}, {_unused(config, state, seat)}")
    return np.array(canvas.picture)


def _headline(config: HanamikojiConfig, state: Record) -> str:
    if state["done"]:
        news = {1: "player_0 wins", 0: "a draw", -1: "player_1 wins"}[int(state["score"])]
    elif state["offer"] == NONE:
        news = f"player_{state['seat']} to move"
    else:
        news = f"player_{state['seat']} to answer a {KIND_NAMES[state['offer']]}"
    charm = [sum(config.charm[geisha] for geisha in cards_of(pile)) for pile in state["markers"]]
    return f"Round {state['round'] + 1}, charm {charm[0]} to {charm[1]}: {news}"


def _private_piles(config: HanamikojiConfig, state: Record, seat: int) -> list[tuple[str, int]]:
    face_down = [kind for kind in (SECRET, TRADE_OFF) if kind in config.kinds]
    played = [(KIND_NAMES[kind], state["played"][seat, kind]) for kind in face_down]
    return [("hand", state["hands"][seat]), *played]


def _offered_piles(state: Record) -> list[int]:
    if state["offer"] == COMPETITION:
        return [state["pair"], on_offer(state) - state["pair"]]
    return [on_offer(state)]


def _unused(config: HanamikojiConfig, state: Record, seat: int) -> str:
    kinds = [KIND_NAMES[kind] for kind in config.kinds if state["used_on"][seat, kind] == NONE]
    return f"actions left: {', '.join(kinds) or 'none'}"


class _Canvas:
    def __init__(self, config: HanamikojiConfig) -> None:
        self.config = config
        self.picture = Image.new("RGB", (_WIDTH, _HEIGHT), _PAPER)
        self.draw = ImageDraw.Draw(self.picture)

    def write(
        self, x: int, y: int, words: str, color: str = _INK, size: int = 13, anchor: str = "lm"
    ) -> None:
        self.draw.text((x, y), words, color, ImageFont.load_default(size), anchor)

    def card(self, x: int, y: int, card: int, width: int, height: int, size: int = 13) -> None:
        """A card centred on a point."""
        box = x - width // 2, y - height // 2, x + width // 2, y + height // 2
        self.draw.rounded_rectangle(box, 4, _GEISHA_COLORS[card])
        self.write(x, y, card_name(self.config, card), "white", size, "mm")

    def pile(self, left: int, top: int, label: str, pile: int) -> int:
        """A labelled row of cards; return where the next one may start."""
        cards, pitch = cards_of(pile), _CARD_WIDTH + _GAP
        self.write(left, top - 10, label, _INK if cards else _FAINT, 12)
        for i, card in enumerate(cards):
            x, y = left + i * pitch + _CARD_WIDTH // 2, top + _CARD_HEIGHT // 2
            self.card(x, y, card, _CARD_WIDTH, _CARD_HEIGHT)
        return left + max(len(cards), 2) * pitch + _MARGIN

    def geisha(self, state: Record, geisha: int) -> None:
        """A geisha with her marker, and her cards on either side."""
        x = _WIDTH // 2 + (2 * geisha + 1 - self.config.geishas) * _COLUMN // 2
        self.card(x, _MIDDLE, geisha, _COLUMN - 2 * _GAP, 56, 22)
        marker = _MIDDLE
        for seat, direction in enumerate((1, -1)):
            marker += direction * 28 * int(copies(state["markers"][seat], geisha))
            for i in range(copies(face_up(state, seat), geisha)):
                self.card(x, _MIDDLE + direction * (46 + 15 * i), geisha, 48, 12, 10)
        box = x + 21, marker - 7, x + 35, marker + 7
        self.draw.ellipse(box, _PAPER if marker == _MIDDLE else _INK, "white", 2)
