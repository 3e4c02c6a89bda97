"""`rich_cards`, and what counting the cards tells: which are still to come, and in how many copies.

That decides whether a discard risks points, and how the last rounds must be played. A colour-blind
network could not work it out, since it is shown no discards. Features of the viewer's partners
count only what the viewer sees.
"""

import numpy as np

from game_core.kernels.bits import as_byte, count
from game_core.kernels.features import write_overlaps, write_shares
from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.layout import Layout
from game_core.types import Array, Floats, Ints, Record
from hanabi_env.belief import Worth, unseen, worth
from hanabi_env.config import MAX_PLAYERS, MAX_RANKS, HanabiConfig
from hanabi_env.observation import cards, rich_cards
from hanabi_env.observation.cards import ratio
from hanabi_env.observation.hands import shared_pool, summary
from hanabi_env.state import every_copy, fitting, predecessors, seat_after, successors, unlocked

_LEVELS = 12  # One-hot counts stop at 11, which stands for "11 or more".

ODDS = cards.features(
    # Chances, given the hands that both the holder and the viewer see.
    chances=("covered", "connected", "risked_1", "risked_2", "risked_3", "risked_4", "dear"),
    identified=1,  # One over the number of cards that it may be.
)
CHAIN = cards.features(
    links=("connected", "after_earlier_hand", "after_later_hand", "before_later_hand"),
    missing_below=1,  # The cards that must be played first, and are not in sight.
    held_above=1,
    last_copy_below=1,  # One of those missing has no other copy.
)
TALLY = cards.features(
    # By rank, the cards that are still needed.
    in_sight=MAX_RANKS,
    last_copies=MAX_RANKS,  # Out of sight, and with one copy left,
    spare_copies=MAX_RANKS,  # or with several.
    bottom_card=MAX_RANKS,  # The chance that a card out of sight is one of those last copies.
    playable=("playable_in_sight", "playable_unseen", "connected", "unhinted"),
    useful_draw=1,
    to_play=_LEVELS,
    to_find=_LEVELS,
    to_draw=_LEVELS,
    turns_left=MAX_PLAYERS,  # Once the deck is empty.
)
LOAD = cards.features(load=("needed", "only_here", "playable"))


def layout(config: HanabiConfig) -> Layout:
    players, hand = config.players, config.hand_size
    return rich_cards.layout(config).extended(
        cards.block("odds", (players, hand), ODDS),
        cards.block("chains", (players - 1, hand), CHAIN),
        cards.block("tally", (), TALLY),
        cards.block("loads", (players - 1,), LOAD),
    )


@per_game
def observe(
    i: int, games: Array, rules: Record, seats: Ints, at: Record, observations: Floats
) -> None:
    """Add its own blocks to rows that `rich_cards` has written. `at` holds the layout's offsets."""
    game, viewer, row = games[i], seats[i], observations[i]
    values, hidden = worth(game, rules), unseen(game, rules, viewer, viewer)
    odds, chains = row[at.odds : at.chains].view(ODDS), row[at.chains : at.tally].view(CHAIN)
    loads = row[at.loads :].view(LOAD)

    earlier = hinted = 0  # Of the hands between the viewer's and the one at issue.
    for offset in range(1, rules.players):
        seat, start = seat_after(rules, viewer, offset), offset * rules.hand_size
        hand, later = summary(game, rules, seat), 0
        for other in range(offset + 1, rules.players):
            later |= summary(game, rules, seat_after(rules, viewer, other)).cards
        pool = shared_pool(game, rules, viewer, seat, hidden)
        _write_odds(game, rules, seat, pool, earlier | later, values, odds[start:])
        shown = chains[start - rules.hand_size :]
        _write_chains(game, rules, seat, earlier, hand.cards, later, values, shown)

        needed, load = hand.cards & ~values.dead, loads[offset - 1].load
        load[0] = _few(rules, needed)
        load[1] = _few(rules, needed & ~earlier & ~later)
        load[2] = _few(rules, needed & values.playable)
        earlier, hinted = earlier | hand.cards, hinted | hand.hinted

    _write_odds(game, rules, viewer, hidden, earlier, values, odds)
    tally = row[at.tally : at.loads].view(TALLY)[0]
    _write_tally(game, rules, hidden, earlier, hinted, values, tally)


@inline
def _distinct(rules: Record, card_set: int) -> int:
    """How many different cards a set holds, if it has every copy of each."""
    return count(card_set & rules.first_copies)


@inline
def _few(rules: Record, card_set: int) -> np.float32:
    return ratio(_distinct(rules, card_set), 2)


@inline
def _write_odds(
    game: Record, rules: Record, seat: int, pool: int, held: int, values: Worth, odds: Array
) -> None:
    """`held` is of the hands that both the holder and the viewer see."""
    needed, ranks = ~values.dead, rules.of_ranks
    risked = needed & ~held & ~values.critical
    sets = (
        *(needed & held, needed & unlocked(game, rules, held)),
        *(risked & ranks[1], risked & ranks[2], risked & ranks[4], risked & ranks[8]),
        values.critical & predecessors(rules, needed),
    )
    for s in range(game.held[seat]):
        candidates = fitting(rules, game.hands[seat, s]) & pool
        write_shares(odds[s].chances, candidates, sets)
        odds[s].identified = ratio(1, _distinct(rules, every_copy(rules, candidates)))


@inline
def _write_chains(
    game: Record,
    rules: Record,
    seat: int,
    earlier: int,
    own: int,
    later: int,
    values: Worth,
    chains: Array,
) -> None:
    """`earlier`, `own` and `later` are the cards of the hands before the seat's, its, and after."""
    needed, held = ~values.dead, earlier | own | later
    links = (
        unlocked(game, rules, held),
        successors(rules, earlier & needed),
        successors(rules, later & needed),
        predecessors(rules, later & needed),
    )
    for s in range(game.held[seat]):
        card, chain = as_byte(game.hands[seat, s].card), chains[s]
        copies = rules.copies[card] & needed
        if copies:
            suit = rules.of_suits[1 << rules.suit_of[card]] & needed & ~copies
            missing = suit & ~held & copies - 1
            write_overlaps(chain.links, copies, links)
            chain.missing_below = _few(rules, missing)
            chain.held_above = _few(rules, suit & held & -copies)
            chain.last_copy_below = missing & values.critical != 0


@inline
def _write_tally(
    game: Record, rules: Record, hidden: int, held: int, hinted: int, values: Worth, tally: Record
) -> None:
    """`held` and `hinted` are of the partners' hands, and `hidden` is all that is out of sight."""
    needed = ~values.dead
    missing = needed & ~held
    for rank in range(rules.ranks):
        of_rank = rules.of_ranks[1 << rank]
        last_copies = of_rank & missing & values.critical
        tally.in_sight[rank] = _few(rules, of_rank & needed & held)
        tally.last_copies[rank] = _few(rules, last_copies)
        tally.spare_copies[rank] = _few(rules, of_rank & missing & ~values.critical)
        tally.bottom_card[rank] = ratio(4 * _distinct(rules, last_copies), max(1, count(hidden)))
    tally.playable[0] = _few(rules, values.playable & held)
    tally.playable[1] = _few(rules, values.playable & ~held)
    tally.playable[2] = _few(rules, needed & held & unlocked(game, rules, held))
    tally.playable[3] = ratio(_distinct(rules, needed & ~hinted), 8)
    tally.useful_draw = ratio(count(hidden & missing), max(1, count(hidden)))

    in_deck = rules.deck_size - game.drawn
    tally.to_play[min(_distinct(rules, needed), _LEVELS - 1)] = 1
    tally.to_find[min(_distinct(rules, missing), _LEVELS - 1)] = 1
    tally.to_draw[min(in_deck, _LEVELS - 1)] = 1
    if in_deck == 0 and 0 < game.turns_left <= MAX_PLAYERS:
        tally.turns_left[game.turns_left - 1] = 1
