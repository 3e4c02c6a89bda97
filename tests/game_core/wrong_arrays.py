"""Calls the public functions with wrong arrays. `test_doors` runs it in a process that may die.

An array in another *form* has the same values, and must give the same result or be refused. A
*spoilt* one must be refused. Damaged bytes may make another good position, which must then play.
"""

import copy
import sys
from collections import Counter

import numpy as np
from numpy.testing import assert_array_equal

import agents
import hanabi_env
from agents.registry import make_game
from game_core import Batch, InputError
from game_core.adapters import AECGameEnv, GymEnv, ParallelGameEnv, VectorEnv
from game_core.streams import sample, spawn
from game_core.table import Table

SIZE = 6
RNG = np.random.default_rng(0)
OUTCOMES = Counter()


def forms(array):
    yield array.copy(order="F")
    yield array.repeat(2, axis=0)[::2]
    yield array[::-1].copy()[::-1]
    yield np.lib.stride_tricks.as_strided(array.copy(), writeable=False)
    yield array.astype(array.dtype.newbyteorder())
    if not array.dtype.names:
        yield from (array.tolist(), array.astype(np.float64), array.astype(np.int16, copy=True))[
            : 2 if array.dtype.kind == "f" else 3
        ]


def spoilt(array, any_length=False):
    yield from (array[None], array[..., None], "text", {"a": 1}, [[1], [1, 2]], object())
    yield np.zeros(array.shape, "U2")
    yield np.zeros(array.shape, [("field", np.int64)])
    if not any_length:
        yield from (array[:1], array[:0], np.concatenate([array, array]))
    if array.ndim > 1:
        yield from (array[:, :-1], array.T, array.ravel())
    if array.dtype.kind in "biuf":
        yield from (array * np.nan, array + 1j)
    if array.dtype.kind in "bi":
        yield from (array + 0.5, array + np.int64(2**40), array - np.int64(300))
        yield np.full(array.shape, 2**64 - 1, np.uint64)


def damaged(array):
    """A copy with a few random bytes, mostly among the first of a row, where most is in use."""
    data = np.frombuffer(bytearray(array.tobytes()), np.uint8).reshape(len(array), -1)
    for _ in range(RNG.choice([1, 1, 3, 50])):
        at = RNG.integers(len(data)), int(data.shape[1] * RNG.random() ** 3)
        data[at] = RNG.choice([0, 1, 255, 127, data[at] ^ 1, RNG.integers(256)])
    return data.view(array.dtype).reshape(array.shape)


def attempt(call, *arguments):
    try:
        result = call(*arguments)
    except InputError:
        OUTCOMES["refused"] += 1
        return None
    OUTCOMES["accepted"] += 1
    return result


def knock(name, call, *arguments, any_length=False):
    """Vary each argument of a call in turn."""
    print(name, flush=True)
    expected = call(*copy.deepcopy(arguments))
    for place, array in enumerate(arguments):
        for is_spoilt, variants in enumerate((forms(array), spoilt(array, any_length))):
            for variant in variants:
                given = [*copy.deepcopy(arguments[:place]), variant]
                result = attempt(call, *given, *copy.deepcopy(arguments[place + 1 :]))
                if result is not None:
                    assert not is_spoilt, f"{name} took {variant!r} as argument {place}"
                    assert_array_equal(result, expected, name)


def under_way(game, policy=None, moves=5):
    games = Batch(game, SIZE, autoreset=False)
    games.reset()
    table = Table(games, [policy or agents.load("random", game.name, **dict(game.config))])
    for _ in range(moves):
        games.step(table.choose())
    return games, table


def play_on(games):
    streams = spawn(SIZE, 1)
    games.resample(seed=0)
    for _ in range(200):
        for encoding in games.game.layouts:
            assert np.isfinite(games.observe(encoding=encoding)).all()
        if games.step(sample(games.turn.action_mask, streams)).done.all():
            return
    raise AssertionError("a game does not end")


def try_batch(game):
    games, _ = under_way(game)
    start = games.snapshot()

    def fresh(call):
        def run(*arguments):
            games.restore(start)
            try:
                return copy.deepcopy(call(*arguments))
            except InputError:
                assert games.states.tobytes() == start["states"].tobytes()
                raise

        return run

    def restore(states, deal_streams):
        return games.restore(start | {"states": states, "dealers": deal_streams}).observation

    moves, seats = sample(games.turn.action_mask, spawn(SIZE, 0)), np.arange(SIZE) % 2
    decks = np.tile(game.cards, (SIZE, 1))
    knock("step", fresh(lambda m, w: games.step(m, w).observation), moves, seats < 2)
    knock("reset", fresh(lambda decks: games.reset(decks=decks).observation), decks)
    knock("observe", fresh(games.observe), seats)
    knock("rows", fresh(lambda rows: games.observe(games=rows)), seats, any_length=True)
    knock("resample", fresh(lambda seats: games.resample(seats, seed=0).observation), seats)
    knock("restore", fresh(restore), start["states"], start["dealers"])
    if game.name == "hanabi":
        knock("v0_beliefs", fresh(lambda seats: hanabi_env.v0_beliefs(games, seats)), seats)
    print("damaged snapshots", flush=True)
    for _ in range(60):
        snapshot = copy.copy(start)
        snapshot["states"] = snapshot["finished"] = damaged(start["states"])
        if attempt(games.restore, snapshot):
            play_on(games)


def try_environments(game):
    partners, deck = agents.load("random", game.name), np.array(game.cards)
    vector = VectorEnv(game, SIZE, partners=partners, seat=0, autoreset_mode="next_step")

    def deal(decks):
        return vector.reset(seed=0, options={"decks": decks})[0]

    def step(actions):
        vector.reset(seed=0)
        return vector.step(actions)[0]

    knock("vector_env deals", deal, np.tile(deck, (SIZE, 1)))
    knock("vector_env steps", step, np.arange(SIZE))  # Not all are legal.
    for env in (AECGameEnv(game), ParallelGameEnv(game), GymEnv(game, partners=partners, seat=0)):

        def deal_one(deck, env=env):
            env.reset(seed=0, options={"deck": deck})
            return env.games.turn.observation.copy()

        knock(f"{type(env).__name__} deals", deal_one, deck)
        for action in spoilt(np.arange(SIZE)):
            given = {"player_0": action} if isinstance(env, ParallelGameEnv) else action
            before = env.games.states.tobytes()
            attempt(env.step, given)
            assert env.games.states.tobytes() == before, f"it took {action!r} as an action"


def try_policy(name, game):
    policy = agents.load(name, game)
    games, table = under_way(policy.game, policy)
    movers = np.arange(SIZE), games.turn.seat
    seen, mask = games.observe(encoding=policy.encoding), games.turn.action_mask
    memory, streams = table.memories[0][movers], spawn(SIZE, 0)

    def act(seen, mask, streams, memory=memory):
        return policy.act(seen, mask, memory, streams)

    def watch(seen, streams, memory):
        policy.watch(seen, memory, streams)
        return True

    if policy.memory_dtype is None:
        knock(f"{name} acts", act, seen, mask, streams)
    else:
        knock(f"{name} acts", act, seen, mask, streams, memory)
        knock(f"{name} watches", watch, seen, streams, memory)
    print(f"{name} reads damaged records", flush=True)
    for _ in range(100 * bool(seen.dtype.names)):
        spoil_memory = memory.size and RNG.random() < 0.3
        given = (seen, damaged(memory)) if spoil_memory else (damaged(seen), memory.copy())
        if (result := attempt(act, given[0], mask, streams, given[1])) is not None:
            assert np.allclose(result.sum(axis=1), mask.any(axis=1))


for rules in ({}, {"observation_type": "minimal", "extra_suit": "rainbow", "players": 3}):
    try_batch(make_game("hanabi", rules))
try_batch(make_game("hanamikoji", {}))
for name in ("hanabi", "hanamikoji"):
    try_environments(make_game(name, {}))
for agent in sys.argv[1:]:
    try_policy(*agent.split("@"))
print(OUTCOMES["accepted"], OUTCOMES["refused"])
