"""Each game in a file is refused, or else replays and is written back unchanged."""

import json
import random
from pathlib import Path

import atheris

import hanabi_env.records
import hanamikoji_env.records
from tests.fuzz.harness import fuzz
from tests.hanabi_env.records.test_reading import FORMAT_1, FORMAT_2, FORMAT_4, GAME, LINE
from tests.hanabi_env.records.test_sources import LINK, arrays

MODULES = ("game_core.records", "hanabi_env.records", "hanamikoji_env.records")
TESTS = Path(__file__).parents[1]
SEEDS = [
    *(json.dumps(game).encode() for game in (FORMAT_1, FORMAT_2, GAME, FORMAT_4)),
    *(path.read_bytes() for path in sorted(TESTS.glob("*/records/*.json*"))),
    f"/* two */ [{LINE}, // games\r\n{LINE},]".encode("utf-16"),
    LINK.encode(),
    arrays(),
]
KEYS = [
    *("options", "variant", "variantID", "startingPlayer", "deckPlays", "allOrNothing", "seed"),
    *("oneLessCard", "firstPlayer", "hanalab", "rules", "version", "game", "link", "num_actions"),
    *("clue", "value", "players", "preset", "colors", "ranks", "hand_size", "charm", "max_rounds"),
]
VALUES = [None, True, -1, 0, 1, 2, 4, 5, 49, 0.5, 2**64, 1e999, "", "1", "\ud800", [], [[]], {}]


def mutate(data, max_size, seed):
    """Changed bytes seldom get past the JSON reader, so half of the time change a value instead."""
    rng = random.Random(seed)
    try:
        game = json.loads(data)
    except (RecursionError, ValueError):
        game = None
    if not isinstance(game, dict) or rng.random() < 0.5:
        return atheris.Mutate(data, max_size)
    node = game
    while rng.random() < 0.7:
        children = node.values() if isinstance(node, dict) else node
        node = rng.choice([x for x in children if x and isinstance(x, dict | list)] or [node])
    if isinstance(node, list):
        node[rng.randrange(len(node))] = rng.choice(rng.choice([node, VALUES]))
    else:
        node[rng.choice(rng.choice([list(node) or KEYS, KEYS]))] = rng.choice(VALUES)
    return json.dumps(game).encode()[:max_size]


def check(data):
    path = Path("games.safetensors" if data[4:9] == b"\0\0\0\0{" else "games.json")
    path.write_bytes(data)
    for package in (hanabi_env.records, hanamikoji_env.records):
        records, refused = package.read(path)
        assert records or refused
        if records:
            assert len(package.outcomes(records)) == len(records)
            package.write("again.jsonl", records)
            assert package.read("again.jsonl") == (records, [])


if __name__ == "__main__":
    fuzz(check, SEEDS, MODULES, mutate)
