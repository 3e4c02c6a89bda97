"""Hanamikoji's rules in words, true to the options in force."""

from collections.abc import Iterator

from hanamikoji_env.config import KIND_NAMES, HanamikojiConfig

RULE_LABELS = {"preset": "Size of the game", "max_rounds": "Most rounds"}

ACTIONS = (
    "Hide 1 card, which counts for you at the scoring.",
    "Hide 2 cards, which never count.",
    "Offer 3 cards. Your opponent takes one, and you keep two.",
    "Offer 2 pairs. Your opponent takes one, and you keep the other.",
)


def majorities(config: HanamikojiConfig) -> tuple[int, int]:
    """The charm, and the number of geishas, that win a match."""
    return config.deck_size // 2 + 1, config.geishas // 2 + 1


def rules_in_words(config: HanamikojiConfig) -> dict[str, list[str]]:
    return {
        "The goal": [
            f"Win the favour of the {config.geishas} geishas. Each has a letter and a number: her "
            f"charm, which is also how many of the {config.deck_size} cards are hers."
        ],
        "A round": [
            f"One card is set aside unseen, and each player gets {config.hand_size}. On your turn, "
            "draw a card and take an action. You take each action once a round, in any order.",
            *(f"{KIND_NAMES[kind].capitalize()}: {ACTIONS[kind]}" for kind in config.kinds),
        ],
        "Scoring": list(_scoring(config)),
    }


def _scoring(config: HanamikojiConfig) -> Iterator[str]:
    charm, geishas = majorities(config)
    yield (
        "The secrets are shown, and each geisha's marker moves to the player with more of her "
        "cards. On a tie it stays where it is."
    )
    yield (
        f"A player with {charm} charm wins, or else one with {geishas} geishas: "
        f"{charm} charm comes before {geishas} geishas."
    )
    if config.max_rounds != 1:
        yield (
            "If nobody has won, the markers carry over, all cards are dealt again, and the other "
            "player starts."
        )
    if config.max_rounds is None:
        yield "There is no limit to the number of rounds."
    else:
        yield (
            f"The match ends with round {config.max_rounds}. If nobody has won by then, most charm "
            "wins, and equal charm is a draw."
        )
