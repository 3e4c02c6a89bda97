"""A game of your own, in plain numpy: Briscola for two.

python examples/briscola.py                                # check it, train, and meet `random`
hanalab play runs/briscola --plugin examples/briscola.py   # then play against the result
"""

import numpy as np

import hanalab
from hanalab.games import NumpyGame, check_game, make_game

RANKS = ("2", "4", "5", "6", "7", "jack", "knight", "king", "3", "ace")  # Weakest first.
SUITS = ("coins", "cups", "swords", "clubs")
NAMES = [f"{rank} of {suit}" for suit in SUITS for rank in RANKS]
POINTS = np.tile([0, 0, 0, 0, 0, 2, 3, 4, 10, 11], len(SUITS))
SUIT, RANK = np.divmod(np.arange(len(NAMES)), len(RANKS))

# A card's place is a seat's hand (0 or 1), one of these, or DECK plus its depth in the deck.
HIDDEN, LED, TAKEN, DECK = -1, 2, 3, 4


@hanalab.register.game("briscola")
class Briscola(NumpyGame):
    """Briscola: take the tricks that hold most of the 120 points.

    Any card may be played. The last card of the deck lies face up, and its suit is trump. The
    highest trump takes the trick, or else the highest card of the suit led. Then both draw, the
    winner first. The result is your points less your opponent's.
    """

    players, cooperative, encodings = 2, False, ("cards",)
    cards, action_names = np.arange(len(NAMES)), NAMES
    fields = (("place", np.int8, len(NAMES)), ("trump", np.int8), ("drawn", np.int8))

    def __init__(self, hand_size: int = 3):
        if not 1 <= hand_size <= 10:
            raise hanalab.InputError(f"hand_size must be from 1 to 10, not {hand_size}")
        self.dealt = 2 * hand_size

    def start(self, states, decks):
        depth = decks.argsort()
        states["place"] = np.where(depth < self.dealt, depth % 2, DECK + depth)
        states["trump"], states["drawn"] = decks[:, -1], self.dealt

    def legal_moves(self, states):
        return states["place"] == states["seat"][:, None]

    def play(self, states, actions):
        place, seat = states["place"], states["seat"]
        led, ends_trick = (place == LED).argmax(1), (place == LED).any(1)
        trumps = SUIT[actions] == SUIT[states["trump"]]
        beats = np.where(SUIT[actions] == SUIT[led], actions > led, trumps)
        states["seat"] = winner = np.where(ends_trick & beats, seat, 1 - seat)
        place[np.arange(len(states)), actions] = LED
        place[(place == LED) & ends_trick[:, None]] = TAKEN

        drawing = ends_trick & (states["drawn"] < len(NAMES))
        for drawer in (winner, 1 - winner):
            top = drawing[:, None] & (place == DECK + states["drawn"][:, None])
            np.copyto(place, drawer[:, None], where=top)
            states["drawn"] += drawing
        states["done"] = (place == TAKEN).all(1)
        points = ends_trick * (POINTS[actions] + POINTS[led])
        return points[:, None] * np.where(winner[:, None] == [0, 1], 1, -1)

    def hide(self, views):
        place = views["place"]
        unseen = (place == 1 - views["viewer"][:, None]) | (place >= DECK)
        unseen[np.arange(len(views)), views["trump"]] = False  # All see who draws it.
        place[unseen] = HIDDEN

    def redraw(self, views):
        hidden = views["place"] == HIDDEN
        order = np.where(hidden, self.random(views, len(NAMES)), 1).argsort().argsort()
        depth = views["drawn"][:, None] + order
        places = np.where(depth < len(NAMES) - 1, DECK + depth, 1 - views["viewer"][:, None])
        views["place"][hidden] = places[hidden]

    def render_view(self, view):
        def listed(place):
            return ", ".join(NAMES[card] for card in np.flatnonzero(view["place"] == place))

        lead = view["score"] * (1 - 2 * view["viewer"])
        return (
            f"Trump: {NAMES[view['trump']]}   Deck: {len(NAMES) - view['drawn']}   Lead: {lead}\n"
            f"Led: {listed(LED) or '-'}\nYour hand: {listed(view['viewer']) or '-'}"
        )


@hanalab.register.encoding("briscola_cards", game="briscola")
def cards(views, game):
    """Where each card is, and which suit is trump."""
    place = views["place"]
    return {
        "hand": place == views["viewer"][:, None],
        "led": place == LED,
        "taken": place == TAKEN,
        "trump": SUIT[views["trump"], None] == SUIT,
    }


CONFIG = {
    "game": "briscola",
    "network": {"kind": "mlp", "width": 64},
    "optimizer": {"learning_rate": 3e-3},
    "ppo": {"num_envs": 256, "minibatch": 512, "gae_lambda": 0.5, "value_scale": 10},
    "evaluation": {"games": 1000},
}


def main(steps: float = 1e6) -> hanalab.Result:
    check_game(make_game("briscola", {}))
    run = hanalab.train(CONFIG, {"budget.steps": steps}, out="runs/briscola")
    return hanalab.evaluate([run, "random"], games=1000)


if __name__ == "__main__":
    print("lead over random play: {mean:.1f} ± {stderr:.1f} points".format_map(main()))
