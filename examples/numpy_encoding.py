"""An encoding of your own, in plain numpy: for each card, the chance of what it is good for.

python examples/numpy_encoding.py
hanalab train hanabi-small/mappo encoding=chances --plugin examples/numpy_encoding.py
"""

import numpy as np

import hanalab


def has(sets, members):
    """Whether each of some bit sets has each member, [..., members]."""
    return (sets[..., None] >> members & 1).astype(bool)


@hanalab.register.encoding("chances", game="hanabi")
def chances(views, game, last_move: bool = True):
    """Each card's chance of being playable or useless, by its hints and in truth."""
    rules, rows, deck = game.config, np.arange(len(views))[:, None], np.arange(len(game.cards))
    suit, rank = np.divmod(game.cards, 5)
    seats = (views["viewer"][:, None] + np.arange(rules.players)) % rules.players  # Viewer first.
    hands = views["hands"][rows, seats, : rules.hand_size]
    held = np.arange(rules.hand_size) < views["held"][rows, seats, None]

    # Each of these ends in an axis over the cards of the deck.
    in_play = ~has(views["discards"] | views["played"], deck)[:, None, None]
    allowed = has(hands["suits"], suit) & has(hands["ranks"], rank) & in_play
    seen = (hands["card"][..., None] == game.cards)[:, 1:]
    height = views["fireworks"][:, None, None, suit]

    def uses(candidates, held):
        counts = [(candidates & use).sum(-1) for use in (rank == height, rank < height)]
        return np.stack(counts * (held / candidates.sum(-1).clip(1)), axis=-1)

    blocks = {
        "by_hints": uses(allowed, held),
        "in_truth": uses(seen, held[:, 1:]),
        "hinted": (hands["marks"] != 0) & held,
        "suits": (hands["card"][:, 1:, :, None] // 5 == np.arange(rules.suits)),
        "ranks": (hands["card"][:, 1:, :, None] % 5 == np.arange(rules.ranks)),
        "tokens": views["tokens"][:, None] > np.arange(rules.max_information_tokens),
        "lives": views["lives"] / rules.max_life_tokens,
        "deck": 1 - views["drawn"] / len(deck),
    }
    if last_move:
        move, moved = views["history"][rows[:, 0], views["turn"] - 1], views["turn"][:, None] > 0
        blocks["last_kind"] = (move["kind"][:, None] == np.arange(4)) & moved
        blocks["last_slots"] = has(move["slots"], np.arange(rules.hand_size)) & moved
    return blocks


def main(steps: float = 1e6) -> hanalab.Run:
    settings = {"encoding": "chances", "budget.steps": steps, "evaluation.games": 1000}
    return hanalab.train("hanabi-small/mappo", settings, out="runs/chances")


if __name__ == "__main__":
    print(f"{main().evaluation['mean']:.2f} of 10")
