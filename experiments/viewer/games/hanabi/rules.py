"""Hanabi's rules in words, true to the options in force."""

from collections.abc import Iterator, Sequence

from hanabi_env.config import HanabiConfig

RULE_LABELS = {
    "hand_size": "Cards in a hand",
    "colors": "Colours",
    "max_information_tokens": "Hint tokens",
    "max_life_tokens": "Lives",
    "random_start_player": "A random player starts",
    "empty_hints": "A hint may touch no card",
    "discard_at_max_tokens": "Discard with every token",
    "token_on": "A token returns on",
    "observation_type": "What players see",
}

_SIGHT = {
    "card_knowledge": "You see every hand but your own.",
    "minimal": "You see every hand but your own, and only the last hint stays marked.",
    "seer": "At this table you see every hand, your own included.",
}


def rules_in_words(config: HanabiConfig, suits: Sequence[str]) -> dict[str, list[str]]:
    return {
        "The goal": list(_goal(config, suits)),
        "On your turn, do one of these": list(_moves(config)),
        "The end": list(_end(config)),
    }


def _goal(config: HanabiConfig, suits: Sequence[str]) -> Iterator[str]:
    yield (
        f"Together, build a firework in each colour ({', '.join(suits)}), in order from 1 to "
        f"{config.ranks}. {_SIGHT[config.observation_type]}"
    )
    ranks = (str(rank + 1) for rank in range(config.ranks) for _ in range(config.copies(0, rank)))
    yield f"A colour has the cards {', '.join(ranks)}. Card 1 is the oldest in a hand."
    if config.extra_suit == "rainbow":
        yield (
            "The rainbow suit has a firework of its own. Every colour hint touches its cards, and "
            "no hint can name it."
        )
    if config.extra_suit == "black":
        yield "The black suit has only one card of each rank."


def _moves(config: HanabiConfig) -> Iterator[str]:
    if tokens := config.max_information_tokens:
        reach = "may touch no card" if config.empty_hints else "must touch a card"
        yield (
            f"Hint: spend a hint token (the team has {tokens}) to show a partner all their cards "
            f"of one colour or of one rank. A hint {reach}."
        )
    if config.discard_at_max_tokens:
        yield "Discard: give up a card and draw. A spent hint token returns, if there is one."
    elif tokens:
        yield (
            "Discard: give up a card, regain a hint token, and draw. Nobody may discard while the "
            "team has every token."
        )
    reward = "Every card that fits" if config.token_on == "any_play" else "Finishing a firework"
    yield (
        "Play: a card that comes next in its firework joins it. Any other is lost, and so is a "
        f"life (the team has {config.max_life_tokens}). Then draw."
    ) + (f" {reward} brings back a hint token." if tokens else "")


def _end(config: HanabiConfig) -> Iterator[str]:
    if config.ending == "last_round":
        yield (
            "Once the last card is drawn, everyone has one more turn. The game also ends when "
            "every firework is finished."
        )
    else:
        yield (
            "Play goes on past the empty deck, until every firework is finished. The game is lost "
            "once that has become impossible, or a player has no move."
        )
    loss = "Losing the last life ends the game at once"
    if config.scoring == "perfect":
        yield f"The score is 1 for all {config.max_score} cards, and otherwise 0. {loss}."
        return
    points = f"Each card in the fireworks is a point, up to {config.max_score}."
    if config.scoring == "lenient":
        yield f"{points} {loss}, and the fireworks still count."
    else:
        yield f"{points} {loss}, and a lost game scores 0."
