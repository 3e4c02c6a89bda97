"""One round of Hanamikoji in plain Python, which shares no code with the kernel."""

from dataclasses import dataclass, replace
from itertools import combinations

SIZES = {"secret": 1, "trade-off": 2, "gift": 3, "competition": 4}


def cards_for(charm):
    return [f"{letter}{worth}" for letter, worth in zip("ABCDEFG", charm, strict=False)]


def without(cards, part):
    rest = list(cards)
    for card in part:
        rest.remove(card)
    return tuple(rest)


def changed(pair, seat, value):
    return (value, pair[1]) if seat == 0 else (pair[0], value)


@dataclass(frozen=True)
class Round:
    """Cards are names such as `G5`, and moves are the names of the action ids."""

    hands: tuple
    deck: tuple
    unused: tuple
    seat: int
    sides: tuple = ((), ())
    offer: tuple = ()
    choices: tuple = ()
    memories: tuple = ("", "")  # All that each seat has seen, in order.

    @classmethod
    def dealt(cls, hands, deck, actions, starter=0):
        """The starter's hand includes its first draw."""
        hands = tuple(tuple(sorted(hand)) for hand in hands)
        memories = tuple(f"{seat}:{''.join(hands[seat])}" for seat in (0, 1))
        return cls(hands, tuple(deck), (tuple(actions),) * 2, starter, memories=memories)

    @property
    def over(self):
        return not (self.offer or any(self.unused))

    def moves(self):
        if self.offer:
            return sorted({" ".join(["take", *choice]) for choice in self.choices})
        moves = set()
        for action in self.unused[self.seat]:
            for cards in combinations(sorted(self.hands[self.seat]), SIZES[action]):
                if action != "competition":
                    moves.add(" ".join([action, *cards]))
                    continue
                for pair in combinations(cards, 2):
                    first, second = sorted([pair, without(cards, pair)])
                    moves.add(" ".join([action, *first, "|", *second]))
        return sorted(moves)

    def after(self, move):
        action, *cards = move.replace("| ", "").split()
        me, other, cards = self.seat, 1 - self.seat, tuple(cards)
        now = self._told(me, move)._told(other, action if SIZES.get(action, 3) < 3 else move)
        if action == "take":
            now = now._given(me, cards)._given(other, without(self.offer, cards))
            return replace(now, offer=())._turn_of(me)
        now = replace(
            now,
            hands=changed(self.hands, me, without(self.hands[me], cards)),
            unused=changed(self.unused, me, without(self.unused[me], [action])),
        )
        if action == "gift":
            return replace(now, offer=cards, choices=tuple(zip(cards)), seat=other)
        if action == "competition":
            return replace(now, offer=cards, choices=(cards[:2], cards[2:]), seat=other)
        return now._given(me, cards if action == "secret" else ())._turn_of(other)

    def favours(self, before):
        """Whom each geisha favours after scoring."""
        leads = {c: self.sides[0].count(c) - self.sides[1].count(c) for c in sum(self.sides, ())}
        return before | {card: int(lead < 0) for card, lead in leads.items() if lead}

    def _told(self, seat, news):
        return replace(self, memories=changed(self.memories, seat, f"{self.memories[seat]}/{news}"))

    def _given(self, seat, cards):
        return replace(self, sides=changed(self.sides, seat, self.sides[seat] + cards))

    def _turn_of(self, seat):
        hands = changed(self.hands, seat, self.hands[seat] + self.deck[:1])
        now = replace(self, hands=hands, deck=self.deck[1:], seat=seat)
        return now._told(seat, "".join(self.deck[:1]))


def charm_lead(favours):
    return sum(int(card[1]) * (1 - 2 * seat) for card, seat in favours.items())


def winner(favours):
    """Of the full game, or None."""
    held = [[int(card[1]) for card in favours if favours[card] == seat] for seat in (0, 1)]
    by_charm = [seat for seat in (0, 1) if sum(held[seat]) >= 11]
    by_geishas = [seat for seat in (0, 1) if len(held[seat]) >= 4]
    return next(iter(by_charm + by_geishas), None)
