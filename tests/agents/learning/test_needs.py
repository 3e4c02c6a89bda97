"""Memory and the Simplified Action Decoder, each on a task that cannot be solved without it."""

import numpy as np
import pytest

import hanalab
from experiments.analysis.evaluate import evaluate
from experiments.training.assembly import make_algorithm
from game_core.layout import Block, Layout, Scope
from hanalab.games import Encoding, NumpyGame
from tests.agents.learning.tiny import trained

CARDS, UNKNOWN = 8, -1


class Recall(NumpyGame):
    """The first player gets a point for naming a card, and the second, who no longer sees it, 4."""

    players, cooperative, encodings = 2, True, ("shown_once", "told")
    cards, action_names = np.arange(CARDS), tuple("abcdefgh")
    fields = (("card", np.int8), ("named", np.int8))

    def start(self, states, decks):
        states["card"], states["named"] = decks[:, 0], UNKNOWN

    def legal_moves(self, states):
        return np.ones((len(states), CARDS), bool)

    def play(self, states, actions):
        second = states["seat"] == 1
        states["named"], states["seat"], states["done"] = actions, 1, second
        return np.tile(((actions == states["card"]) * np.where(second, 4, 1))[:, None], 2)

    def hide(self, views):
        views["card"][views["seat"] == 1] = UNKNOWN


def one_hot(values):
    return values[:, None] == np.arange(CARDS)


class ShownOnce(Encoding):
    """Both see the card before the first move, and nobody sees that move."""

    layout = Layout([Block("card", (CARDS,), scope=Scope.PUBLIC)], np.uint8)

    def encode(self, views):
        return {"card": one_hot(views["card"])}


class Told(Encoding):
    """The first player alone sees the card, and the second sees the move."""

    layout = Layout([Block("card", (CARDS,)), Block("move", (CARDS,), scope=Scope.MOVE)], np.uint8)

    def encode(self, views):
        own = np.where(views["viewer"] == 0, views["card"], UNKNOWN)
        return {"card": one_hot(own), "move": one_hot(views["named"])}


@pytest.fixture(autouse=True, scope="module")
def _registered():
    hanalab.register.game("recall")(Recall)
    for name, encoding in ("shown_once", ShownOnce), ("told", Told):
        hanalab.register.encoding(name, game="recall")(encoding)


def score(**values):
    """Out of 5. Guessing the second time gives 1.5."""
    rollout = {"num_envs": 128, "num_steps": 2, "minibatch": 256}
    base = {
        "game": "recall",
        "budget": {"steps": 1},
        "threads": 1,
        "network": {"width": 32, "depth": 1},
        "optimizer": {"learning_rate": 0.03, "muon": False},
        "ppo": rollout | {"entropy": 0.2},
        "q": rollout | {"epsilon": 0.999, "gamma": 0.1, "gae_lambda": 0, "vdn": True},
    }
    return evaluate([trained(make_algorithm(hanalab.Config.load(base, values)), 100)], 400)["mean"]


@pytest.mark.parametrize(
    ("algorithm", "memory"), [("ppo", "plain"), ("ppo", "public_private"), ("q", "plain")]
)
def test_a_memory_recalls_a_card_that_is_no_longer_shown(algorithm, memory):
    assert score(encoding="shown_once", algorithm=algorithm, network={"memory": memory}) > 4.5


def test_without_a_memory_it_can_only_guess():
    assert score(encoding="shown_once") < 2


def test_only_sad_learns_what_a_move_means_while_nearly_every_move_is_random():
    plain, sad = (score(encoding="told", algorithm="q", network={"sad": x}) for x in (False, True))
    assert (plain < 3, sad > 4.5) == (True, True)
