"""A position as a picture. Each suit has a shape as well as a colour, for colour-blind eyes."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from game_core.types import Array, Record
from hanabi_env.config import MAX_RANKS, HanabiConfig
from hanabi_env.render import text as render
from hanabi_env.state import HIDDEN, card_of


class _Look(NamedTuple):
    """A suit's colours and its symbol: a polygon, or with a `waist` under 1 a star."""

    face: str
    ink: str
    corners: int
    waist: float = 1


_LOOKS = {
    "red": _Look("#d1403a", "white", 3),
    "yellow": _Look("#f2cf45", "black", 5, waist=0.45),
    "green": _Look("#2f8f55", "white", 4),
    "white": _Look("#f1efe8", "black", 32),
    "blue": _Look("#3573d1", "white", 4, waist=0.35),
    "teal": _Look("#3cc4c4", "black", 6),
    "rainbow": _Look("#b558c9", "white", 8, waist=0.55),
    "black": _Look("#050505", "white", 3, waist=0.25),
}
_NIGHT, _EDGE, _TEXT, _FAINT, _MOVER = "#161c2e", "#5b6580", "#e9ecf4", "#a4adc4", "#ffb347"

# Lengths in pixels.
_WIDTH, _MARGIN, _LABEL, _LINE, _GAP = 560, 16, 96, 24, 12
_CARD, _SMALL_CARD = (56, 72), (24, 34)
_PITCH, _SMALL_PITCH, _DISCARDS_IN_ROW = 72, 28, 15
_HAND_ROW, _DISCARD_ROW = _CARD[1] + 40, _SMALL_CARD[1] + 4


def draw(state: Record, config: HanabiConfig) -> Array:
    """From the top: counters, fireworks, hands over what their hints allow, discards and news."""
    fireworks_at = _MARGIN + _LINE + _GAP
    hands_at = fireworks_at + _CARD[1] + 2 * _GAP
    discards_at = hands_at + config.players * _HAND_ROW
    news_at = discards_at + math.ceil(config.deck_size / _DISCARDS_IN_ROW) * _DISCARD_ROW + _GAP
    image = Image.new("RGB", (_WIDTH, news_at + 2 * _LINE + _GAP), _NIGHT)
    pen = ImageDraw.Draw(image)
    pen.text((_MARGIN, _MARGIN), render.counters(state, config), _TEXT, _font(18))
    _draw_fireworks(pen, state, config, fireworks_at)
    for seat in range(config.players):
        _draw_hand(pen, state, config, seat, hands_at + seat * _HAND_ROW)
    _draw_discards(pen, state, config, discards_at)
    for row, line in enumerate(render.news(state, config)):
        pen.text((_MARGIN, news_at + row * _LINE), line, _TEXT, _font(16))
    return np.array(image)


@functools.cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def _draw_fireworks(pen: ImageDraw.ImageDraw, state: Record, config: HanabiConfig, y: int) -> None:
    pen.text((_MARGIN, y), "Fireworks", _FAINT, _font(16))
    for suit, name in enumerate(config.suit_names):
        x, height = _MARGIN + _LABEL + suit * _PITCH, int(state["fireworks"][suit])
        if height:
            _draw_card(pen, config, card_of(suit, height - 1), x, y, _CARD)
        else:
            _draw_face(pen, _LOOKS[name]._replace(face=_NIGHT, ink=_EDGE), "", x, y, _CARD)


def _draw_hand(
    pen: ImageDraw.ImageDraw, state: Record, config: HanabiConfig, seat: int, y: int
) -> None:
    if render.is_to_move(state, seat):
        pen.text((_MARGIN, y), f"player_{seat}\nto move", _MOVER, _font(16))
    else:
        pen.text((_MARGIN, y), f"player_{seat}", _FAINT, _font(16))
    for index, slot in enumerate(render.hand(state, seat)):
        x = _MARGIN + _LABEL + index * _PITCH
        _draw_card(pen, config, slot["card"], x, y, _CARD)
        under = x + _CARD[0] / 2, y + _CARD[1] + 3
        hints = "\n".join(render.allowed(slot, config))
        pen.text(under, hints, _FAINT, _font(12), anchor="ma", spacing=2, align="center")


def _draw_discards(pen: ImageDraw.ImageDraw, state: Record, config: HanabiConfig, y: int) -> None:
    pen.text((_MARGIN, y), "Discards", _FAINT, _font(16))
    for index, card in enumerate(render.discards(state, config)):
        row, column = divmod(index, _DISCARDS_IN_ROW)
        x = _MARGIN + _LABEL + column * _SMALL_PITCH
        _draw_card(pen, config, card, x, y + row * _DISCARD_ROW, _SMALL_CARD)


def _draw_card(
    pen: ImageDraw.ImageDraw, config: HanabiConfig, card: int, x: int, y: int, size: tuple[int, int]
) -> None:
    if card == HIDDEN:
        pen.rounded_rectangle((x, y, x + size[0], y + size[1]), size[0] // 8, _EDGE)
        return
    name = render.card_name(card, config)
    look = _LOOKS[config.suit_names[card // MAX_RANKS]]
    _draw_face(pen, look, name if size == _CARD else name[1:], x, y, size)


def _draw_face(
    pen: ImageDraw.ImageDraw, look: _Look, label: str, x: int, y: int, size: tuple[int, int]
) -> None:
    width, height = size
    middle = x + width / 2
    pen.rounded_rectangle((x, y, x + width, y + height), width // 8, look.face, _EDGE)
    pen.text((middle, y + 0.26 * height), label, look.ink, _font(3 * height // 8), anchor="mm")
    pen.polygon(_symbol(look, middle, y + 0.7 * height, 0.28 * width), look.ink)


def _symbol(look: _Look, x: float, y: float, radius: float) -> list[tuple[float, float]]:
    radii = [radius] if look.waist == 1 else [radius, radius * look.waist]
    step = 2 * math.pi / (look.corners * len(radii))
    return [
        (x + reach * math.sin(i * step), y - reach * math.cos(i * step))
        for i, reach in enumerate(radii * look.corners)
    ]
