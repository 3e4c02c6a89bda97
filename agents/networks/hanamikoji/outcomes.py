"""The outcomes of Hanamikoji's moves, listed for a network that rates each of them.

An *outcome* is a move together with its answer, if it is an offer. A *cell* is one geisha as an
outcome leaves her. Most outcomes of a position share most of their cells, so each is listed once.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from game_core.kernels.jit import inline, kernel
from game_core.layout import Layout
from game_core.types import Array, Floats, Ints, Record
from hanamikoji_env import actions
from hanamikoji_env.actions import TAKE_CARD
from hanamikoji_env.config import COMPETITION, GIFT, KINDS, SECRET, TRADE_OFF, HanamikojiConfig

_ANSWERS = 3  # The most that an offer has.
_KINDS, _MOVE_KINDS = len(KINDS), len(actions.BLOCKS)
_SHARES = 3  # An outcome gives either side 0, 1 or 2 cards of a geisha.
_LEAST_CHARM, _CHARMS, _MARKERS = 2, 4, 3

# A number for each way in which a geisha's cards can lie in four places and elsewhere.
_SPREADS = [
    (charm, *places)
    for charm in range(_CHARMS)
    for places in itertools.product(range(charm + _LEAST_CHARM + 1), repeat=4)
    if sum(places) <= charm + _LEAST_CHARM
]
_SPREAD = np.zeros(np.max(_SPREADS, axis=0) + 1, np.int64)
_SPREAD[tuple(np.transpose(_SPREADS))] = range(len(_SPREADS))

# The embedding tables in which a cell has a row, by their axes. They lie end to end.
_CARDS = len(_SPREADS), _MARKERS  # Own side, other side, own hand, unseen.
_MOVE = _CHARMS, _MOVE_KINDS, _SHARES, _SHARES  # Kept, given.
_SIGNALS = _CHARMS, 2, 3, 4, 4  # Own secret, own offers, the other's gift and competition.
_PHASE = 2**_KINDS, 2**_KINDS, 2, 2  # Each side's unused actions, who began, the last round.
_ORDER = (_KINDS + 1,) * _KINDS  # When the other took each action.
_TRUTH = len(_SPREADS), _MARKERS, 2  # As `_CARDS` with the other's hand, and the other's secret.
_FUTURE = _CARDS  # As `_TRUTH`, with the cards that each hand has yet to draw.
_TABLES = _CARDS, _MOVE, _SIGNALS, _PHASE, _ORDER, _TRUTH, _FUTURE
_OPEN_TABLES = _TABLES.index(_TRUTH)
_STARTS = (0, *itertools.accumulate(map(math.prod, _TABLES)))


def outcomes_of(move: actions.Move) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """For each answer to a move, the cards that the mover is left with and those it gives away."""
    kind, cards = move
    if kind == COMPETITION:
        return [(cards[:2], cards[2:]), (cards[2:], cards[:2])]
    if kind == GIFT:
        return [(cards[:i] + cards[i + 1 :], cards[i : i + 1]) for i in range(len(cards))]
    return [(cards, ())]


class Listing(NamedTuple):
    """Some moves in some positions. Each array holds rows of the one before.

    Attributes:
        cells: Rows of the embedding tables, [cells, tables].
        outcomes: [outcomes, geishas].
        answers: [moves, 3]. A move with fewer outcomes repeats its last.
        places: Where the moves lie among the positions' actions, laid end to end.
    """

    cells: Array
    outcomes: Array
    answers: Array
    places: Ints


class Lister:
    """Lists moves from observations in the `counts` encoding.

    Attributes:
        rows: How many rows the embedding tables have in all.
    """

    def __init__(self, config: HanamikojiConfig, layout: Layout, privileged: bool) -> None:
        self._tables = len(_TABLES) if privileged else _OPEN_TABLES
        self.rows, self._geishas, self._at = _STARTS[self._tables], config.geishas, layout.offsets()
        share = np.int8, (_ANSWERS, config.geishas)
        fields = [("kind", np.int64), ("answers", np.int64), ("kept", *share), ("given", *share)]
        self._moves = np.zeros(len(actions.table(config)), np.dtype(fields, align=True))
        for move, record in zip(actions.table(config), self._moves, strict=True):
            outcomes = dict.fromkeys(outcomes_of(move))
            record["kind"], record["answers"] = move.kind, len(outcomes)
            for answer, (kept, given) in enumerate(outcomes):
                np.add.at(record["kept"][answer], list(kept), 1)
                np.add.at(record["given"][answer], list(given), 1)

    def __call__(self, counts: Floats, wanted: Array, hidden: Ints) -> Listing:
        """The `wanted` moves. `hidden` is the privileged features in cards, if it may see them."""
        places = np.flatnonzero(wanted)
        most = _rounded_up(_ANSWERS * len(places))
        cells = np.empty((_rounded_up(most * self._geishas), self._tables), np.uint32)
        outcomes = np.empty((most, self._geishas), np.uint32)
        answers = np.empty((len(places), _ANSWERS), np.int64)
        known = np.empty((_MOVE_KINDS, self._geishas, _SHARES, _SHARES), np.int64)
        room = Listing(cells, outcomes, answers, places)
        sizes = _list(counts, hidden, self._at, self._moves, known, room)
        return room._replace(cells=_padded(cells, sizes[0]), outcomes=_padded(outcomes, sizes[1]))


def _rounded_up(size: int) -> int:
    """To one of few sizes, since torch compiles a bfloat16 product anew for each that it meets."""
    step = 1 << max(0, size.bit_length() - 5)
    return max(1, -(-size // step) * step)


def _padded(rows: Array, size: int) -> Array:
    rows = rows[: _rounded_up(size)]
    rows[size:] = 0
    return rows


@kernel
def _list(
    counts: Floats, hidden: Ints, at: Record, moves: Array, known: Ints, out: Listing
) -> tuple[int, int]:
    """Return the numbers of cells and of outcomes. `known` is scratch, for a position's cells."""
    cells = outcomes = phase = order = 0
    position, geishas = -1, out.outcomes.shape[1]
    for i, place in enumerate(out.places):
        if place // len(moves) != position:
            position = place // len(moves)
            known[:] = -1
            phase, order = _progress(counts[position], at)
        move, seen = moves[place % len(moves)], counts[position]
        for answer in range(move.answers):
            for geisha in range(geishas):
                kept, given = move.kept[answer, geisha], move.given[answer, geisha]
                if known[move.kind, geisha, kept, given] < 0:
                    known[move.kind, geisha, kept, given] = cells
                    cell, share = out.cells[cells], (move.kind, kept, given)
                    _write_cell(seen, hidden[position], at, geisha, share, phase, cell)
                    cell[4] = order
                    cells += 1
                out.outcomes[outcomes, geisha] = known[move.kind, geisha, kept, given]
            out.answers[i, answer:] = outcomes
            outcomes += 1
    return cells, outcomes


@inline
def _progress(seen: Floats, at: Record) -> tuple[int, int]:
    """A position's row of `_PHASE` before its move, and that of `_ORDER`."""
    unused = order = 0
    turns = (at.status - at.order) // (2 * _KINDS)
    for kind in range(_KINDS):
        unused |= int(seen[at.unused + kind]) << _KINDS + kind
        unused |= int(seen[at.unused + _KINDS + kind]) << kind
        order *= _KINDS + 1
        for turn in range(turns):
            order += (turn + 1) * int(seen[at.order + (_KINDS + kind) * turns + turn])
    began, is_last = int(seen[at.round - 1]), len(seen) > at.round and seen[-1] > 0
    return _STARTS[3] + (unused * 2 + began) * 2 + is_last, _STARTS[4] + order


@inline
def _write_cell(
    seen: Floats,
    hidden: Ints,
    at: Record,
    geisha: int,
    share: tuple[int, int, int],
    phase: int,
    cell: Array,
) -> None:
    kind, kept, given = share
    of, next_row = seen[geisha:], at.markers - at.charm  # Blocks have a column for each geisha.
    charm, marker = int(of[at.charm]) - _LEAST_CHARM, of[at.markers] + 2 * of[at.markers + next_row]
    hand, secret = int(of[at.hand]), int(of[at.secret]) + kept * (kind == SECRET)
    own_offers = _total(of, at.splits, next_row, 4) + (kept + given) * (GIFT <= kind < TAKE_CARD)
    gift = _total(of, at.splits + 4 * next_row, next_row, 2) + int(of[at.gift])
    competition = _total(of, at.splits + 6 * next_row, next_row, 2)
    competition += _total(of, at.pairs, next_row, 2)
    if kind >= TAKE_CARD:
        given = _total(of, at.gift, next_row, 3) - kept  # The rest of the gift or of the pairs.
    else:
        hand -= kept + given
        phase -= 4 << _KINDS + kind
    own = int(of[at.face_up]) + secret + kept * (kind > TRADE_OFF)
    other = int(of[at.face_up + next_row])

    cell[0] = _SPREAD[charm, own, other + given, hand, int(of[at.unseen])] * _MARKERS + marker
    cell[1] = _STARTS[1] + ((charm * _MOVE_KINDS + kind) * _SHARES + kept) * _SHARES + given
    signals = ((charm * 2 + secret) * 3 + min(own_offers, 2)) * 4 + gift
    cell[2] = _STARTS[2] + signals * 4 + min(competition, 3)
    cell[3] = phase
    if len(cell) > _OPEN_TABLES:
        _, counted, _, held, own_draws, other_draws = hidden[:6, geisha]
        spread = _SPREAD[charm, own, counted + given, hand, held]
        cell[5] = _STARTS[5] + (spread * _MARKERS + marker) * 2 + counted - other
        spread = _SPREAD[charm, own, counted + given, hand + own_draws, held + other_draws]
        cell[6] = _STARTS[6] + spread * _MARKERS + marker


@inline
def _total(of: Floats, start: int, step: int, rows: int) -> int:
    total = 0
    for row in range(rows):
        total += int(of[start + row * step])
    return total
