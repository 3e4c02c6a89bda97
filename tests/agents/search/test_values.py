import itertools

import numpy as np
import pytest

import agents
import hanalab
from game_core import Batch, InputError
from game_core.table import Table


def after(agent, turns, seed=0):
    """Games of self-play that have stopped after these numbers of moves."""
    games = Batch(agent.game, len(turns), seed=seed, autoreset=False)
    games.reset()
    table = Table(games, [agent])
    for turn in range(max(turns)):
        games.step(table.choose(moving := np.array(turns) > turn), moving)
    return games


def played_out(agent, states, action):
    """The score of each state after an action, with an agent without memory in all seats."""
    games = Batch(agent.game, len(states), autoreset=False)
    games.reset()
    games.states[:] = states
    games.restore(games.snapshot())
    games.step(np.full(len(states), action))
    table = Table(games, [agent])
    while not games.turn.done.all():
        games.step(table.choose())
    return games.turn.score


def assert_within_errors(measured, exact):
    values, stderr, gap_stderr = (array[0] for array in measured)
    best = np.nanargmax(values)
    assert (np.isnan(values) == np.isnan(exact)).all()
    assert not (abs(values - exact) > 3 * stderr).any()
    assert not (abs(values - values[best] - (exact - exact[best])) > 3 * gap_stderr).any()
    assert np.nanmedian(gap_stderr) < 0.1 < np.nanmax(exact) - np.nanmin(exact)


@pytest.mark.parametrize(("seed", "turn"), [(0, 0), (2, 1), (1, 4)])
def test_hanabis_values_agree_with_a_count_over_every_deck(seed, turn):
    """The bot is deterministic, and its hints say more than they touch."""
    agent = agents.load("hgroup", preset="very_small")
    games, game = after(agent, [turn], seed), agent.game
    seen = games.observe(encoding="view")
    deck, hidden = games.states["deck"][0, :10], seen["deck"][0, :10] < 0
    orders = list(set(itertools.permutations(deck[hidden].tolist())))
    decks = np.tile(deck, (len(orders), 1))
    decks[:, hidden] = orders
    exact = np.full(game.actions.size, np.nan)
    for action in np.flatnonzero(games.turn.action_mask[0]):
        every = Batch(game, len(decks), autoreset=False)
        every.reset(decks=decks)
        table = Table(every, [agent])
        for _ in range(turn):
            every.step(table.choose())
        fits = every.observe(encoding="view") == seen
        every.step(np.where(fits, action, table.choose()))
        while not every.turn.done.all():
            every.step(table.choose())
        exact[action] = every.turn.score[fits].mean()
    assert_within_errors(hanalab.move_values(games, agent, budget=40_000, errors=True), exact)


@pytest.mark.parametrize("turn", [0, 2])
def test_hanamikojis_values_agree_with_every_deal_and_line_of_random_play(turn):
    agent = agents.load("random", "hanamikoji", preset="tiny")
    game, games = agent.game, after(agent, [turn], seed=4)
    decks = np.array(list(set(itertools.permutations(game.cards.tolist()))), np.int8)
    states, chances = np.zeros(len(decks), game.state_dtype), np.ones(len(decks))
    game.deal(states, np.ones(len(decks), bool), decks)
    seat = games.turn.seat.item()
    for number in itertools.count():
        if number == turn:
            seen = game.observed(states, np.full(len(states), seat), "counts")
            fits = (seen == games.observe(seat, "counts")).all(axis=1)
            states, chances = states[fits], chances[fits]
        if states["done"][0]:
            break
        game.legal(states, legal := np.zeros((len(states), game.actions.size), bool))
        rows, moves = np.nonzero(legal)
        states, chances = states.take(rows), (chances / legal.sum(axis=1))[rows]
        game.step(states, moves.copy(), np.zeros((len(rows), 2), np.float32))
        first = moves if number <= turn else first[rows]  # noqa: F821
    results = (1 - 2 * seat) * states["score"] * chances
    with np.errstate(invalid="ignore"):
        exact = np.bincount(first, results, len(legal[0])) / np.bincount(
            first, chances, len(legal[0])
        )
    assert_within_errors(hanalab.move_values(games, agent, errors=True), exact)


@pytest.mark.parametrize(
    ("name", "game", "rules"),
    [
        ("pretrained/hanabi-2p-v2", None, {}),
        ("pretrained/hanabi-proxy-2p", None, {}),
        ("piers", None, {"players": 3, "observation_type": "minimal"}),
        ("greedy", "hanamikoji", {}),
    ],
)
def test_values_depend_on_the_movers_view_alone(name, game, rules):
    agent = agents.load(name, game, **rules)
    games = after(agent, [5, 2, 200])
    states, values = games.states.copy(), hanalab.move_values(games, agent, budget=1000)
    assert (games.states == states).all()
    assert (np.isnan(values) == ~games.turn.action_mask).all()
    alone = after(agent, [5])
    assert (alone.resample(seed=1).action_mask == games.turn.action_mask[0]).all()
    assert alone.states[0] != states[0]
    np.testing.assert_allclose(hanalab.move_values(alone, agent, budget=1000)[0], values[0], 1e-5)


def test_a_value_head_agrees_with_whole_rollouts_and_luck_does_not_outrank_the_agent():
    agent = agents.load("pretrained/hanabi-2p-v2")
    games = after(agent, [0, 10, 20, 30, 40, 50])
    values, stderr, gap_stderr = hanalab.move_values(games, errors=True)
    own = Table(games, [agent]).choose()
    assert (np.nanargmax(values, axis=1) == own).sum() >= 5
    assert np.nanmedian(gap_stderr) < 0.15
    deals = games.states[:1].repeat(200)  # Before any move, the beliefs are those of counting.
    agent.game.resample(deals, np.zeros(200, int), Batch(agent.game, 200).spawn_streams(9))
    scores = played_out(agent, deals, own[0])
    error = np.hypot(stderr[0, own[0]], scores.std() / np.sqrt(200))
    assert values[0, own[0]] == pytest.approx(scores.mean(), abs=3 * error)


def test_picking_by_the_values_beats_the_agent_behind_them():
    options = {"rules": {"preset": "very_small"}, "partners": "iggi"}
    games, agent = hanalab.text_env(24, **options), agents.load("iggi", preset="very_small")
    turn = games.reset()
    own = played_out(agent, games.games.states, Table(games.games, [agent]).choose())
    while not turn.done.all():
        turn = games.step(np.nan_to_num(games.move_values(budget=4000), nan=-1).argmax(axis=1))
    assert turn.score.mean() > own.mean()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda games: hanalab.move_values(games.turn), "expected a batch"),
        (lambda games: hanalab.move_values(games, "cheating"), "reads the true state"),
        (lambda games: hanalab.move_values(games, "pretrained/hanabi-3p"), "other rules"),
        (lambda games: hanalab.move_values(games, "piers", budget=10), "`budget=` must be"),
        (lambda games: hanalab.move_values(Batch(games.game, 1)), r"call reset\(\)"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call(after(agents.load("piers"), [0]))
