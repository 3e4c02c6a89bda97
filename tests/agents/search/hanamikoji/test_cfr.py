"""OpenSpiel is the oracle. It gets its game from the plain Python rules, not from the kernel."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from agents import load
from agents.search.hanamikoji import tree as tree_module
from agents.search.hanamikoji.cfr import SolverOptions, solve
from agents.search.hanamikoji.tree import GameTree, deals
from experiments.analysis.evaluate import evaluate
from game_core import Batch, InputError, Policy
from hanamikoji_env import Hanamikoji
from tests.hanamikoji_env import reference

pyspiel = pytest.importorskip("pyspiel")

TINY = Hanamikoji.create(preset="tiny")


@pytest.fixture(scope="module")
def tiny():
    return GameTree(TINY)


def as_openspiel_game(game, chosen):
    """The game over some deals with their chances, by way of Gambit's file format."""
    cards, hand = reference.cards_for(game.config.charm), game.config.hand_size
    actions = [list(reference.SIZES)[kind] for kind in game.config.kinds]
    chances = " ".join(f'"deal{i}" {chance:.17f}' for i, (_, chance) in enumerate(chosen))
    lines = ['EFG 2 R "hanamikoji" { "first" "second" } ""', f'c "" 1 "" {{ {chances} }} 0']
    numbers = {}, {}

    def write(now):
        if now.over:
            result = np.sign(reference.charm_lead(now.favours({})))
            lines.append(f't "" {result + 2} "" {{ {result} {-result} }}')
            return
        memory, moves = now.memories[now.seat].replace(" ", "_"), now.moves()
        number = numbers[now.seat].setdefault(memory, len(numbers[now.seat]) + 1)
        names = " ".join(f'"{move.replace(" ", "_")}"' for move in moves)
        lines.append(f'p "" {now.seat + 1} {number} "{memory}" {{ {names} }} 0')
        for move in moves:
            write(now.after(move))

    for deck, _ in chosen:
        _, *named = (cards[card] for card in deck)
        hands = [*named[:hand], named[2 * hand]], named[hand : 2 * hand]
        write(reference.Round.dealt(hands, named[2 * hand + 1 :], actions))
    return pyspiel.load_efg_game("\n".join(lines)), sum(map(len, numbers))


def test_deals_have_the_chances_of_a_shuffle():
    decks = set(permutations(TINY.cards.tolist()))
    counts = Counter((d[0], *sorted([*d[1:3], d[5]]), *sorted(d[3:5]), *d[6:]) for d in decks)
    listed = {(d[0], *d[1:3], d[5], *d[3:5], *d[6:]): chance for d, chance in deals(TINY)}
    assert listed == pytest.approx({deck: n / len(decks) for deck, n in counts.items()})


def test_the_whole_tiny_game_agrees_with_openspiel(tiny):
    oracle, information_sets = as_openspiel_game(TINY, list(deals(TINY)))
    assert len(tiny) == information_sets == 22_937
    solver = pyspiel.CFRPlusSolver(oracle)
    solver.evaluate_and_update_policy()
    # The average after one iteration is the uniform strategy.
    strategy, _ = tiny.strategy_of(load("random", "hanamikoji", preset="tiny"))
    expected = pyspiel.exploitability(oracle, solver.average_policy())
    assert tiny.exploitability(strategy) == pytest.approx(expected)


def as_strategy(tree, decks, oracle, policy):
    """An OpenSpiel policy in our terms, found by playing both games side by side."""
    game, table = tree.game, np.zeros(tree.masks.shape)
    ids = {game.action_name(a).replace(" ", "_"): a for a in range(game.actions.size)}

    def follow(node, states):
        if node.is_terminal():
            assert node.returns()[0] == states["score"][0]
            return
        observation = game.observed(states, np.array([node.current_player()]), "counts")
        for move, probability in policy.get_state_policy(node):
            action, after = ids[node.action_to_string(move)], states.copy()
            table[tree.index[observation.tobytes()], action] = probability
            game.step(after, np.array([action]), np.zeros((1, 2), np.float32))
            follow(node.child(move), after)

    games, root = Batch(game, len(decks)), oracle.new_initial_state()
    games.reset(decks=decks)
    for i, deal in enumerate(root.legal_actions()):
        follow(root.child(deal), games.states[i : i + 1])
    return np.append(1, table[tree.masks])


@pytest.mark.parametrize(("preset", "every"), [("tiny", 23), ("small", 301)])
def test_the_solution_agrees_with_that_of_openspiel(preset, every, monkeypatch):
    """On a share of the deals, since OpenSpiel takes seconds for an iteration over them all."""
    game = Hanamikoji.create(preset=preset)
    decks, chances = zip(*list(deals(game))[::every], strict=True)
    chosen = list(zip(decks, np.divide(chances, sum(chances)), strict=True))
    monkeypatch.setattr(tree_module, "deals", lambda _: chosen)
    tree, (oracle, information_sets) = GameTree(game), as_openspiel_game(game, chosen)
    assert len(tree) == information_sets

    solver = pyspiel.CFRPlusSolver(oracle)
    for _ in range(40):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    theirs, gap = as_strategy(tree, decks, oracle, policy), pyspiel.exploitability(oracle, policy)
    value = pyspiel.expected_returns(oracle.new_initial_state(), policy, -1, True)[0]
    assert tree.exploitability(theirs) == pytest.approx(gap)
    assert tree.values(0, theirs)[0] == pytest.approx(value)

    # Rounding breaks ties between regrets in different ways, so the iterates differ a little.
    assert solve(tree, SolverOptions(target=0, iterations=40)).exploitability < 1.5 * gap < 0.01
    ours = solve(tree, SolverOptions(target=1e-5))
    assert tree.values(0, ours.strategy)[0] == pytest.approx(value, abs=2 * gap)


def test_the_equilibrium_agent_cannot_be_exploited(tiny):
    strategy, exact = tiny.strategy_of(load("equilibrium", "hanamikoji", preset="tiny"))
    assert exact
    assert 0 <= tiny.exploitability(strategy) < 0.001


def test_values_are_what_play_gives(tiny):
    greedy = load("greedy", "hanamikoji", preset="tiny")
    played = 2 * evaluate([greedy], 20_000)["first_player_win_rate"] - 1
    assert tiny.values(0, tiny.strategy_of(greedy)[0])[0] == pytest.approx(played, abs=0.02)


@pytest.mark.parametrize("rules", [{}, {"preset": "medium"}, {"preset": "tiny", "max_rounds": 2}])
def test_a_large_game_is_refused(rules):
    with pytest.raises(InputError, match="small enough to solve"):
        GameTree(Hanamikoji.create(**rules))


@pytest.mark.parametrize("traits", [{"memory_dtype": np.int8}, {"encoding": "cheating"}])
def test_a_policy_that_knows_more_than_its_observation_is_refused(tiny, traits):
    knowing = type("Knowing", (Policy,), {"act": None, **traits})
    with pytest.raises(InputError, match="more than its observation"):
        tiny.strategy_of(knowing(TINY))
