import copy
import itertools
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from agents import load, load_team
from agents.networks import NetworkConfig, make_network
from agents.policies.critic import Critic, CriticConfig
from agents.policies.trained import TrainedPolicy
from agents.registry import search_over
from agents.search.hanabi.belief import Belief
from agents.search.hanabi.search import HanabiSearch
from experiments.analysis.evaluate import evaluate, play
from game_core import Batch, InputError
from game_core.streams import spawn
from game_core.table import VACANT, Table
from hanabi_env import Hanabi
from tests.agents.bots.hanabi.positions import next_odds
from tests.agents.bots.hanabi.test_all_bots import RULES
from tests.agents.search.helpers import Diarist, after

NETWORK = Path(__file__).parents[3] / "stored" / "policies" / "hanabi-2p.safetensors"
SMALL = {"colors": 2, "hand_size": 3, "max_life_tokens": 20}


def decks_of(games):
    return games.states["deck"][:, : len(games.game.cards)]


def replay(policy, decks, moves):
    """A table at which a policy in seat 0 sees `moves` made, and what it would have done."""
    games = Batch(policy.game, len(decks), seed=0, autoreset=False)
    games.reset(decks=decks)
    table, chosen = Table(games, [policy], np.tile([0, VACANT], (len(decks), 1))), []
    for actions in moves:
        chosen.append(table.choose())
        games.step(actions)
    return table, chosen


def known_to_movers(search, table):
    """The movers' views and memories, at a table at which `search` has watched."""
    views = table.games.observe(encoding="view")
    memories = table.memories[0][np.arange(len(views)), views["seat"]]
    search.watch(views, memories, table.streams[:, 0].copy())
    return views, memories


def belief_of(search, table, game=0):
    """The mover's belief in one game of such a table."""
    views, memories = known_to_movers(search, table)
    rng = np.random.default_rng(0)
    return search.posterior(views[game], memories[game], search.particle_limit, rng)


def unhurried(agent):
    """A search that keeps every hand of a small game, but never rolls a move out."""
    return HanabiSearch(agent, budget=10**6, endgame=-1)


def untrained(**options):
    network = make_network(Hanabi.create(**SMALL), "canonical", NetworkConfig(width=8, **options))
    rng, shapes = np.random.default_rng(0), network.weight_shapes()
    return TrainedPolicy(network, {name: rng.normal(0, 0.1, shapes[name]) for name in shapes})


def with_value_head(value=None):
    """Its estimates follow the hidden cards, unless they are a constant `value`."""
    agent, rng = untrained(), np.random.default_rng(1)
    sizes = {
        "critic": (4, 8),
        "privileged": (4, agent.game.privileged_layout.size),
        "value": (1, 4),
    }
    weights = {f"{name}.weight": rng.normal(size=size) for name, size in sizes.items()}
    weights |= {f"{name}.bias": np.zeros(size[0]) for name, size in sizes.items()}
    if value is not None:
        weights |= {"value.weight": np.zeros((1, 4)), "value.bias": np.array([value])}
    critic = Critic(CriticConfig(kind="value_head"), weights)
    return TrainedPolicy(agent.network, agent.weights, critic=critic)


def hands_of(states):
    seat = states["seat"][0]
    return list(map(tuple, states["hands"]["card"][:, seat, : states["held"][0, seat]].tolist()))


def shares(hands, weights):
    totals = Counter()
    for hand, weight in zip(hands, weights / weights.sum(), strict=True):
        totals[hand] += weight
    return totals


def distance(ours, theirs):
    return sum(abs(ours[hand] - theirs[hand]) for hand in {*ours, *theirs}) / 2


def by_brute_force(agent, games, moves):
    """Replay game 0 with any unseen cards in the mover's hand; return hands and likelihoods."""
    state, deck = games.states[0], decks_of(games)[0]
    seat = state["seat"]
    held = state["hands"]["position"][seat, : state["held"][seat]].tolist()
    hidden = [*held, *range(state["drawn"], len(deck))]
    decks = []
    for hand in itertools.permutations(hidden, len(held)):
        decks.append(deck.copy())
        decks[-1][hidden] = deck[[*hand, *(place for place in hidden if place not in hand)]]
    twins = Batch(agent.game, len(decks), autoreset=False)
    twins.reset(decks=decks)
    table, likelihoods = Table(twins, [agent]), np.ones(len(decks))
    for actions in moves:
        if twins.turn.seat[0] != seat:
            likelihoods *= next_odds(table)[:, actions[0]]
        table.choose()
        mask = twins.turn.action_mask
        twins.step(np.where(mask[:, actions[0]], actions[0], mask.argmax(axis=1)))
    fits = (twins.states["history"] == state["history"])[:, : len(moves)].all(axis=1)
    return hands_of(twins.states[fits]), likelihoods[fits]


@pytest.mark.parametrize(
    ("agent", "rules", "moves"),
    [("piers", SMALL, 12), ("hgroup", SMALL, 12), (NETWORK, {}, 56), (None, SMALL, 8)],
)
def test_the_move_depends_on_neither_the_true_hand_nor_the_true_deck(agent, rules, moves, tmp_path):
    endgame = 8 if agent else 60
    if agent is None:
        with_value_head().save(agent := tmp_path / "policy.safetensors")
    plain, search = load_team([agent, f"search:{agent},budget=3000,endgame={endgame}"], **rules)
    table, made = after([plain], 12, moves)
    going, twin = ~table.games.turn.done, copy.deepcopy(table.games)
    twin.resample(seed=1)
    worlds = decks_of(table.games)[going], decks_of(twin)[going]
    made = [actions[going] for actions in made]
    assert (twin.states["hands"] != table.games.states["hands"])[going].any()
    assert (worlds[0][:, -1] != worlds[1][:, -1]).any()

    def own_moves(policy, decks):
        """Seat 0's at each turn, from the deal on. It sees the same in both worlds."""
        table, chosen = replay(policy, decks, made)
        return np.array([*chosen, table.choose()])

    searched = [own_moves(search, decks) for decks in worlds]
    assert_array_equal(*searched)
    assert (searched[0] != own_moves(plain, worlds[0])).sum() >= 2
    assert not np.array_equal(*(own_moves(load("cheating", **rules), decks) for decks in worlds))


@pytest.mark.parametrize("agent", ["piers", "hgroup", Diarist])
def test_the_belief_is_the_posterior(agent):
    agent = load(agent, **SMALL)
    table, made = after([search := unhurried(agent)], 1, 8)
    belief = belief_of(search, table)
    hands, likelihoods = by_brute_force(agent, table.games, made)
    ours = shares(hands_of(belief.particles.states), belief.weights)
    assert distance(ours, shares(hands, likelihoods)) < 0.05
    assert distance(ours, shares(hands, np.ones(len(hands)))) > 0.1


def test_a_belief_sheds_light_particles_and_stays_true_to_the_posterior():
    search = load("search:pretrained/hanabi-4p-v3,endgame=0")
    table, _ = after([search], 6, 16)
    views, memories = known_to_movers(search, table)

    def marginals(belief):
        hands = np.array(hands_of(belief.particles.states))
        return np.array([np.bincount(x, belief.weights, 25) for x in hands.T])

    sizes = []
    for view, memory in zip(views, memories, strict=True):
        rng, soft = np.random.default_rng(0), search.agent.mixing()
        past = view["history"][:16], ~memory["ruled_out"]
        whole = Belief(search.game, soft, view, *past, 20_000, rng)
        usual = [search.posterior(view, memory, search.particle_limit, rng) for _ in range(16)]
        errors = np.array([marginals(belief) for belief in usual]) - marginals(whole)
        assert (abs(errors.mean(axis=0)) < 0.01 + errors.std(axis=0)).all()  # Four standard errors.
        np.testing.assert_allclose([belief.weights.sum() for belief in usual], 1, rtol=1e-6)
        sizes += [len(belief.particles) for belief in usual]
        analysed = search_over(search).posterior(view, memory, search.particle_limit, rng)
        assert len(analysed.particles) >= min(search.particle_limit, len(whole.particles))
    assert min(sizes) == search.particle_limit // 4


@pytest.mark.parametrize("agent", ["hgroup", Diarist])
@pytest.mark.parametrize("players", [2, 3])
def test_with_the_true_hand_the_partners_remember_what_they_truly_do(agent, players):
    agent = load(agent, players=players, **SMALL)
    table, _ = after([search := unhurried(agent)], 1, 6)
    particles = belief_of(search, table).particles
    row = hands_of(particles.states).index(hands_of(table.games.states)[0])
    table.choose()
    for seat in range(1, players):
        assert (
            particles.memories[row, seat].tobytes() == table.memories[0]["agent"][0, seat].tobytes()
        )


@pytest.mark.parametrize(
    "options", [{"memory": "plain"}, {"memory": "public_private", "sad": True}], ids=str
)
def test_it_searches_over_a_network_with_memory_and_sad(options):
    agent = untrained(**options)
    table, _ = after([search := unhurried(agent)], 1, 6)
    particles = belief_of(search, table).particles
    row = hands_of(particles.states).index(hands_of(table.games.states)[0])
    table.choose()
    simulated, true = particles.memories[row, 1].view(np.float32), table.memories[0]["agent"][0, 1]
    assert true.any()
    np.testing.assert_allclose(simulated, true, atol=1e-5)
    assert evaluate([HanabiSearch(agent, 1000, 60)], 8, baseline=agent)["difference"] > 0


def test_a_networks_long_shots_wait_for_the_last_cards():
    agent = untrained()
    agent.weights["head.bias"][agent.game.actions["play"].start] = 100
    search = HanabiSearch(agent, 1000, 60)
    early = len(agent.game.cards) - 2 * SMALL["hand_size"] - 3  # Plays that leave three cards.
    plain, searched = (np.array(after([policy], 8, early + 2)[1]) for policy in (agent, search))
    assert_array_equal(searched[:early], plain[:early])
    assert (searched[early:] != plain[early:]).any()


def test_a_move_that_fits_no_hand_leaves_what_the_hints_allow():
    piers = load("piers", **SMALL)
    blind_play = np.array([piers.game.actions["play"].start])
    decks, made = decks_of(after([piers], 1, 0)[0].games), [blind_play] * 2
    table, _ = replay(search := unhurried(piers), decks, made)
    hands, likelihoods = by_brute_force(piers, table.games, made)
    assert not likelihoods.any()
    belief = belief_of(search, table)
    ours = shares(hands_of(belief.particles.states), belief.weights)
    assert distance(ours, shares(hands, np.ones(len(hands)))) < 1e-6


def test_sampled_deals_are_games_that_look_the_same():
    table, _ = after([search := unhurried(load("piers"))], 1, 30)
    game, states = search.game, belief_of(search, table).deal(50).states
    views = game.observed(states, states["seat"], "view")
    assert (views == table.games.observe(encoding="view")).all()
    assert (np.sort(states["deck"][:, :50]) == game.cards).all()
    assert len(np.unique(states["deck"], axis=0)) == 50


def test_it_beats_its_agent():
    search, piers = load_team(["search:piers,budget=3000", "piers"], colors=2, hand_size=3)
    metrics = evaluate([search], 32, baseline=piers)
    assert metrics["difference"] > 3 * metrics["difference_stderr"] > 0


def test_a_game_does_not_depend_on_the_others_in_its_batch():
    search = load("search:piers,budget=2000", preset="small")
    many, few = (next(play([search], games)).games.states for games in (12, 2))
    assert (many[:2] == few).all()


@pytest.mark.parametrize("partner", ["random", "flawed", "search:iggi,budget=1000"])
def test_it_plays_on_beside_a_stranger(partner):
    team = load_team(["search:hgroup,budget=1000", partner], **SMALL)
    assert evaluate(team, 4)["lenient_mean"] > 2


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_it_makes_legal_moves_under_any_rules(rules):
    team = [load("search:piers,budget=1000,endgame=2", **rules)]
    assert next(play(team, 1)).games.turn.done.all()


def test_it_wraps_and_is_wrapped():
    team = load_team(["search:forgetful:piers,budget=1000", "forgetful:search:piers"], **SMALL)
    assert evaluate(team, 1)["lenient_mean"] > 0


def test_before_the_endgame_it_is_its_agent():
    moves = [after([load(name)], 5, 30)[1] for name in ("hgroup", "search:hgroup,endgame=0")]
    assert_array_equal(*moves)


def test_an_illegal_move_in_a_rollout_is_reported():
    class Reckless(Diarist):
        def act(self, observation, action_mask, memory, streams):
            probabilities = super().act(observation, action_mask, memory, streams)
            return probabilities + (memory[:, 1:] > 1)  # On any move but the game's first.

    with pytest.raises(InputError, match="Reckless include an illegal move"):
        after([HanabiSearch(Reckless(Hanabi.create(**SMALL)), 1000, 60)], 1, 1)


@pytest.mark.parametrize(
    ("agent", "game", "message"),
    [
        ("search", "hanabi", "needs an agent to wrap"),
        ("search:cheating", "hanabi", "reads the true state"),
        ("search:forgetful:cheating", "hanabi", "reads the true state"),
        ("search:search:piers", "hanabi", "another search"),
        ("search:piers,budget=10", "hanabi", "budget"),
        ("search:piers,budget=1e9", "hanabi", "budget"),
        ("search:piers,endgame=-1", "hanabi", "endgame"),
        ("search:greedy,endgame=3", "hanamikoji", "an option for hanabi"),
        ("search:random", "levers", "not levers"),
    ],
)
def test_bad_input_is_refused(agent, game, message):
    with pytest.raises(InputError, match=message):
        load(agent, game)


def first_values(search, size=6):
    games = Batch(search.game, size)
    mask = games.reset().action_mask
    views, memory = games.observe(encoding="view"), search.new_memory(size)
    values = search.action_values(views, mask, memory, spawn(size, 0))
    assert np.isnan(values[~mask]).all()
    assert not memory.view(np.uint8).any()
    return values


def test_a_value_head_ends_a_rollout_far_from_the_end():
    assert np.nanmax(first_values(HanabiSearch(with_value_head(-100), 3000, 60))) < -90
    assert np.nanmin(first_values(HanabiSearch(untrained(), 3000, 60))) >= 0


def test_the_anchor_decides_how_often_it_leaves_the_agents_move():
    agent = untrained()
    agent.weights["head.weight"] *= 30
    plain = after([agent], 60, 1)[1][0]
    free, anchored = (after([HanabiSearch(agent, 3000, 60, x)], 60, 1)[1][0] for x in (1e3, 1e-3))
    assert (free != plain).sum() > 5
    assert_array_equal(anchored, plain)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_every_seat_answers_a_move_twice_before_the_value_head_judges_it(players):
    search = load(f"search:pretrained/hanabi-{players}p-v3")
    particles = belief_of(search, after([search], 1, 0)[0]).deal(4)
    _, lengths = particles.roll_out(particles.probabilities().argmax(axis=1), search.leaf_values)
    assert (2 * players <= lengths).all()
    assert (lengths <= 10).all()


def test_only_an_agent_with_a_value_head_is_anchored_by_default():
    assert HanabiSearch.create(with_value_head(), None, None, None).eta < np.inf
    assert load("search:pretrained/hanabi-2p").eta == load("search:piers,eta=inf").eta == np.inf
