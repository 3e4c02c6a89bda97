"""Groups of scored replies, as GRPO trainers take them: one prompt and several samples a group.

cd examples
python grpo_groups.py groups.jsonl                           # A stand-in that replies at random.
python grpo_groups.py groups.jsonl --url URL --model NAME    # Any server of language_model.py.

A reply's reward is its move's value less the best move's. The game goes on with a group's first
reply, so the prompts are those that the model itself would meet.
"""

import argparse
import functools
import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import hanalab

REFUSAL_COST = 1.0  # A reply that names no legal move is so much worse than the worst move.


def groups(ask, games, samples=4, concurrency=16):
    """Play a text environment to its end, and yield a group for each position."""
    turn = games.reset()
    with ThreadPoolExecutor(concurrency) as pool:
        while not turn.done.all():
            rows = np.flatnonzero(~turn.done)
            replies = np.full((samples, len(games)), None)
            asked = pool.map(ask, [turn.prompts[row] for row in rows] * samples)
            values = games.move_values()  # Meanwhile, the model is at work.
            replies[:, rows] = np.array(list(asked), object).reshape(samples, -1)
            actions = np.array([games.read(sample) for sample in replies])
            for row in rows:
                gaps = values[row] - np.nanmax(values[row])
                refused = np.nanmin(gaps) - REFUSAL_COST
                rewards = np.where(actions[:, row] >= 0, gaps[actions[:, row]], refused)
                yield {
                    "prompt": turn.prompts[row],
                    "completions": [reply or "" for reply in replies[:, row]],
                    "rewards": rewards.tolist(),
                    "advantages": (rewards - rewards.mean()).tolist(),
                }
            turn = games.step(replies[0])


def at_random(prompt):
    moves = re.findall(r"^(\d+): ", prompt, re.MULTILINE)
    return f"<answer>{random.choice(moves)}</answer>"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, help="a new file, which gets a group on each line")
    parser.add_argument("--url")
    parser.add_argument("--model")
    parser.add_argument("--key-variable", default="")
    parser.add_argument("--partner", default="piers")
    parser.add_argument("--games", type=int, default=4)
    parser.add_argument("--samples", type=int, default=4)
    options = parser.parse_args()
    if bool(options.url) != bool(options.model):
        parser.error("--url and --model go together")
    ask = at_random
    if options.url:
        import language_model

        server = {key: vars(options)[key] for key in ("url", "model", "key_variable")}
        ask = functools.partial(language_model.ask, **server, temperature=1.0)
    games = hanalab.text_env(options.games, partners=options.partner, illegal="default")
    with options.out.open("x", encoding="utf-8") as file:
        for group in groups(ask, games, options.samples):
            print(json.dumps(group), file=file)


if __name__ == "__main__":
    main()
