import dataclasses
import functools
import itertools
import json

import numpy as np
import pytest

import agents
import hanalab
from experiments.viewer.games import kit_of
from experiments.viewer.partners import Partner
from experiments.viewer.review import Review
from experiments.viewer.story import Story
from game_core import Batch, InputError, Policy
from game_core.records.record import GameRecord
from game_core.table import Table
from hanabi_env import actions
from hanabi_env.records.writing import from_batch, write
from hanabi_env.state import DISCARD
from tests.hanabi_env.tables import stacked


def played(agent, seed, moves=1000, interfere=lambda state: None):
    """A game of self-play, in which `interfere` may dictate moves."""
    game = agent.game
    story = Story(kit_of(game).deal(game, ["Ann", "Ben"], seed))
    table = Table(story.games, [agent])
    while not story.done and len(story.record.actions) < moves:
        action, dictated = int(table.choose()[0]), interfere(story.games.states[0])
        story.move(action if dictated is None else dictated, lambda record: None)
    return story


def assert_agrees(row, values, action, game):
    """`values` has each legal move's exact worth."""
    by_name = {game.action_name(move): value for move, value in values.items()}
    exact = max(values.values()) - values[action]
    assert row["cost"] == pytest.approx(exact, abs=3 * row["stderr"] + 1e-9)
    assert by_name[row["best"]] == pytest.approx(max(values.values()), abs=3 * row["stderr"] + 1e-9)
    return (row["cost"] - exact) / (row["stderr"] or 1), exact


class PlaysWhatIsHinted(Policy):
    """It plays a hinted card, or else hints the rank of the partner's newest, or else discards."""

    def act(self, observation, action_mask, memory, streams):
        hands, seats = observation["hands"], observation["seat"]
        rows, weights = np.arange(len(seats)), np.zeros(action_mask.shape)
        weights[:] = np.arange(action_mask.shape[1], 0, -1)
        weights[:, 2:4] += 100 * (hands["marks"][rows, seats, :2] != 0)
        weights[rows, 5 + hands["card"][rows, 1 - seats, 1].clip(0, 4)] += 50
        return np.eye(action_mask.shape[1])[(weights * action_mask).argmax(axis=1)]


def test_hanabis_costs_agree_with_a_count_over_every_deck():
    agent = agents.load(PlaysWhatIsHinted, preset="very_small", scoring="lenient")
    game, errors = agent.game, []
    for seed in 0, 1:
        story = played(agent, seed, moves=0)
        deck = story.record.deck
        others = set(itertools.permutations(deck[:2] + deck[4:]))
        decks = [(*rest[:2], *deck[2:4], *rest[2:]) for rest in others]
        values = {}
        for action in np.flatnonzero(story.games.turn.action_mask[0]).tolist():
            games = Batch(game, len(decks), autoreset=False)
            games.reset(decks=decks)
            games.step(np.full(len(decks), action))
            table = Table(games, [agent])
            while not games.turn.done.all():
                games.step(table.choose())
            values[action] = games.turn.score.mean()
        for action, value in values.items():
            [row] = hanalab.review(dataclasses.replace(story.record, actions=(action,)), agent)
            errors.append(assert_agrees(row, values, action, game))
            assert row["expected"] == pytest.approx(value, abs=0.15)
            assert 0 < row["stderr"] < 0.06
    assert max(exact for _, exact in errors) > 0.3


def test_hanamikojis_costs_agree_with_the_whole_tree_for_both_seats():
    """Every deal and every line of uniformly random play, followed together."""
    agent = agents.load("random", "hanamikoji", preset="tiny")
    game, deviations = agent.game, []
    decks = np.array(list(set(itertools.permutations(game.cards.tolist()))), np.int8)
    dealt = np.zeros(len(decks), game.state_dtype)
    game.deal(dealt, np.ones(len(decks), bool), decks)

    def children(states, chances):
        legal = np.zeros((len(states), game.actions.size), bool)
        game.legal(states, legal)
        rows, moves = np.nonzero(legal)
        after = states.take(rows)
        game.step(after, moves.copy(), np.zeros((len(rows), 2), np.float32))
        return after, (chances / legal.sum(axis=1))[rows], moves

    def win_chance(states, chances, seat):
        while not states["done"][0]:
            states, chances, _ = children(states, chances)
        return np.average((1 + (1 - 2 * seat) * states["score"]) / 2, weights=chances)

    def seen(states, seat):
        return game.observed(states, np.full(len(states), seat), "counts")

    story = played(agent, seed=4)
    rows, moments = hanalab.review(story.record, agent), story.moments
    for seat in 0, 1:
        states, chances = dealt, np.ones(len(dealt))
        for row, moment, action in zip(rows, moments, story.record.actions, strict=False):
            fitting = (seen(states, seat) == seen(moment.states, seat)).all(axis=1)
            states, chances, moves = children(states[fitting], chances[fitting])
            if row["seat"] == seat:
                values = {
                    move: win_chance(states[moves == move], chances[moves == move], seat)
                    for move in set(moves.tolist())
                }
                deviations.append(assert_agrees(row, values, action, game))
                assert row["expected"] == pytest.approx(values[action], abs=0.06)
    assert max(exact for _, exact in deviations) > 0.1


@pytest.mark.parametrize("name", ["piers", "pretrained/hanabi-2p"])
def test_a_cost_in_hanabi_does_not_depend_on_cards_that_the_mover_could_not_see(name):
    story = played(agent := agents.load(name), seed=1, moves=4)
    action, reviews = int(Table(story.games, [agent]).choose()[0]), []
    for seed in range(3):
        story.games.resample(seed=seed)
        [record] = from_batch(story.games, story.record.players)
        record = dataclasses.replace(record, actions=(*record.actions, action))
        reviews.append((record.deck, list(Review(record, Partner(name, agent), 1000).moves())))
    assert len({deck for deck, _ in reviews}) == 3
    assert reviews[0][1][4] == reviews[1][1][4] == reviews[2][1][4]
    assert reviews[0][1][3] != reviews[1][1][3]  # The partner did see those cards.


def test_a_cost_in_hanamikoji_does_not_depend_on_them_either():
    record = played(agents.load("random", "hanamikoji"), seed=1, moves=1).record
    deck, unseen = np.array(record.deck), np.r_[0, 7:13, 14:21]
    deck[unseen] = deck[unseen[::-1]]
    other = dataclasses.replace(record, deck=tuple(deck.tolist()))
    assert other != record
    assert hanalab.review(record, budget=1000) == hanalab.review(other, budget=1000)


@functools.cache
def with_a_known_five_discarded():
    agent, turns = agents.load("hgroup", colors=3), []

    def discard_it(state):
        hand = state["hands"][state["seat"], : state["held"][state["seat"]]]
        [slots] = np.nonzero(hand["ranks"] == 1 << 4)
        if len(slots) and state["tokens"] < 8 and not turns:
            turns.append(int(state["turn"]))
            return actions.table(agent.game.config).index((DISCARD, 0, slots[0]))
        return None

    return played(agent, seed=1, interfere=discard_it).record, turns[0]


def test_discarding_a_known_five_is_the_costliest_move(hanalab, tmp_path):
    record, turn = with_a_known_five_discarded()
    write(file := tmp_path / "game.json", [dataclasses.replace(record, players=("Ann", "hgroup"))])
    page = tmp_path / "review.html"
    status, output, _ = hanalab("review", file, "--json", "--html", page, "--budget", "1e4")
    rows = json.loads(output)
    assert (status, [row["turn"] for row in rows]) == (0, list(range(len(record.actions))))
    costliest = max(rows, key=lambda row: row["cost"])
    assert (costliest["turn"], costliest["seat"], costliest["mistake"]) == (turn, turn % 2, True)
    assert costliest["move"].startswith("discard")
    assert costliest["provenance"]["agents"] == ["hgroup"]
    small = [row for row in rows if 0 < row["cost"] < max(0.5, 3 * row["stderr"])]
    assert small
    assert not any(row["mistake"] for row in small)
    assert str(costliest["cost"]) in page.read_text("utf-8")


def test_the_agents_beliefs_read_its_conventions_where_counting_does_not():
    story = played(agent := agents.load("pretrained/hanabi-2p"), seed=1, moves=12)
    narrator, inferred, counted = kit_of(agent.game).narrator(story.record, None), [], []
    moves = Review(story.record, Partner("it", agent), 1000).moves()
    for move, moment in zip(moves, story.moments, strict=False):
        suits, ranks = np.divmod(moment.states["hands"]["card"][0, move["seat"], :5], 5)
        assert np.sum(move["beliefs"], axis=(1, 2)) == pytest.approx(1, abs=0.02)
        inferred.append(np.array(move["beliefs"])[range(5), suits, ranks])
        counted.append(np.array(narrator.beliefs(moment))[move["seat"], range(5), suits, ranks])
    assert np.mean(inferred) > 1.2 * np.mean(counted)


def test_progress_is_told_and_the_table_counts_cards_from_one():
    record, told = played(agents.load("piers"), seed=1, moves=6).record, []
    costs = hanalab.review(
        record, "piers", budget=1000, progress=lambda *counts: told.append(counts)
    )
    assert told == [(done, 6) for done in range(1, 7)]
    assert "Hint" in costs._repr_html_()
    assert "slot" not in costs.to_latex()


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        ("cheating", {}, "reads the true state"),
        ("greedy", {}, "plays hanamikoji"),
        ("pretrained/hanabi-3p", {}, "other rules"),
        (None, {"budget": 10}, "`budget=` must be"),
        (None, {"number": 2}, "`number=` must be"),
    ],
)
def test_a_review_that_cannot_be_made_is_refused(agent, options, message):
    with pytest.raises(InputError, match=message):
        hanalab.review(played(agents.load("piers"), seed=1, moves=1).record, agent, **options)


@pytest.mark.parametrize(("agent", "seed"), [(None, 0), (None, 1), ("piers", 0), ("piers", 1)])
def test_a_known_five_that_is_discarded_early_is_never_best(agent, seed):
    game = agents.load("piers").game
    deck = stacked(game.config, "Y4 B2 R4 R3 W2 W3 B3 R4 Y3 B5")
    hinted_and_discarded = 19, 4
    record = GameRecord(game, ("Ann", "Ben"), tuple(deck), hinted_and_discarded)
    costs = hanalab.review(record, agent, seed=seed)
    hint, discard = costs
    assert (discard["move"], discard["best"] != discard["move"]) == ("discard slot 4", True)
    assert discard["stderr"] < 0.12
    assert discard["mistake"] or agent == "piers"  # It seldom finishes a firework anyway.
    assert (hint["best_possible"], hint["note"], discard["best_possible"]) == (25, "", 24)
    assert "lowered the best score still possible from 25 to 24" in costs.to_latex()
