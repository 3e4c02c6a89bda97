import copy
import zlib

import numpy as np
import pytest

import agents
import hanalab
from agents.loading import AgentSpec
from agents.registry import AGENTS
from game_core import Batch, InputError
from game_core.table import Table
from hanabi_env import pyhanabi, records, rl_env


class Diarist(rl_env.Agent):
    """Its move depends on everything that it has been shown, and it rarely plays a card."""

    def __init__(self, config, salt=0):
        self.digest = salt + config["players"] + config.get("pepper", 0)

    def act(self, observation):
        seen = observation["pyhanabi"]
        self.digest = zlib.crc32(f"{observation} {seen.last_moves()}".encode(), self.digest)
        moves = observation["legal_moves"]
        if self.digest % 8:
            moves = [move for move in moves if move["action_type"] != "PLAY"] or moves
        return moves[self.digest // 8 % len(moves)] if moves else None


class Eager(rl_env.Agent):
    def act(self, observation):
        return observation["legal_moves_as_int"][-1]


class Wasteful(rl_env.Agent):
    def act(self, observation):
        return {"action_type": "DISCARD", "card_index": 0}


def own_loop(deck, players, **keywords):
    """The loop of HLE's `rl_env_example.py`."""
    env, moves, done = rl_env.make("Hanabi-Full", players), [], False
    team = [Diarist({"players": players, "pepper": 2}, **keywords) for _ in range(players)]
    observations = env.reset(deck=deck)
    while not done:
        replies = [a.act(o) for a, o in zip(team, observations["player_observations"], strict=True)]
        move = replies[observations["current_player"]]
        moves.append(env.game.get_move_uid(pyhanabi.HanabiMove.from_dict(move)))
        observations, _, done, _ = env.step(move)
    return tuple(moves)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_an_agent_makes_the_moves_of_its_own_loop(tmp_path, players):
    agent, path = AgentSpec(Diarist, {"salt": "7", "pepper": "2"}), tmp_path / "games.jsonl"
    one_by_one = hanalab.evaluate(agent, games=3, players=players, record=path)
    games = records.read(path).records
    assert [game.actions for game in games] == [own_loop(g.deck, players, salt=7) for g in games]
    assert one_by_one["illegal_replies"] == 0
    assert min(len(game.actions) for game in games) > players


def moves_of(table, steps):
    made = []
    for _ in range(steps):
        made.append(table.choose().tolist())
        table.games.step(made[-1])
    return made


@pytest.mark.parametrize("watch", ["true", "false"])
def test_games_side_by_side_and_copies_of_them_keep_their_own_objects(watch):
    def table(size, first=0):
        policy = agents.load(
            AgentSpec(Diarist, {"watch": watch}), players=3, random_start_player=True
        )
        games = Batch(policy.game, size, first=first)
        games.reset()
        return Table(games, [policy])

    together = table(2)
    start = moves_of(together, 11)
    twin = copy.deepcopy(together)  # As in a checkpoint or a search: memories without objects.
    rest = moves_of(together, 40)
    assert moves_of(twin, 40) == rest
    assert np.array(start + rest)[:, 1:].tolist() == moves_of(table(1, first=1), 51)


def test_a_copy_without_a_history_is_refused():
    policy = agents.load(Diarist, observation_type="minimal")
    games = Batch(policy.game, 1)
    games.reset()
    moves_of(table := Table(games, [policy]), 3)
    with pytest.raises(InputError, match="cannot take up a game"):
        copy.deepcopy(table).choose()


def test_an_agent_may_be_registered_and_see_only_its_own_turns():
    hanalab.register.agent("eager")(Eager)
    try:
        assert hanalab.evaluate(["eager,watch=false", "piers"], games=2, workers=1)["games"] == 2
        with pytest.raises(IndexError):
            hanalab.evaluate(["eager", "piers"], games=2, workers=1)
    finally:
        del AGENTS["eager"]


def test_an_illegal_move_stops_or_is_counted():
    with pytest.raises(InputError, match=r"Wasteful in seat 0 .* all 8 hint tokens"):
        hanalab.evaluate(Wasteful, games=1, workers=1)
    # Each of the 40 discards, and that of the last round, follows a refusal and a hint.
    result = hanalab.evaluate(AgentSpec(Wasteful, {"illegal": "default"}), games=2, workers=1)
    assert result["illegal_replies"] == 2 * 41


@pytest.mark.parametrize(
    ("agent", "game", "message"),
    [
        (Eager, "hanamikoji", "Eager are for hanabi"),
        (rl_env.Agent, None, "must define act"),
        (AgentSpec(Diarist, {"salt": "much"}), None, "salt: should be a valid integer"),
        (AgentSpec(Eager, {"illegal": "skip"}), None, "Eager.illegal"),
    ],
)
def test_a_mistake_is_named_at_loading(agent, game, message):
    with pytest.raises(InputError, match=message):
        agents.load(agent, game)
