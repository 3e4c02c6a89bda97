"""Several learners in one run, and the hooks with which a method seats them."""

import numpy as np
import pytest
import torch

import hanalab
from experiments.training.assembly import make_algorithm
from game_core import InputError
from hanalab.learning import PPO, Method
from tests.agents.learning.tiny import CANONICAL, OFF_BELIEF, tiny

SMALL = "ppo.num_envs=24", "ppo.minibatch=96", "network.width=8", "population.size=3"


def levers(**changes):
    return make_algorithm(hanalab.Config.load("toy/levers", {"population.size": 3} | changes))


def pulling(population, *choices):
    """Have each member pull one lever for sure."""
    for member, lever in zip(population.members, choices, strict=True):
        head = member.actor.backend.network["head"]
        head.bias.data.copy_(100 * (torch.arange(10) == lever))
    return population


class NextMemberSecond(Method):
    def __init__(self, spec, weight: float = 1, offset: int = 1):
        self.size, self.weight, self.offset, self.seen = spec.population.size, weight, offset, []

    def seats(self, seats):
        guests = self.games.member + self.offset
        return torch.stack([seats[:, 0], guests % self.size if self.offset == 1 else guests], 1)

    def rewards(self, rewards, step):
        self.seen.append(step.all_probabilities().argmax(2))
        return self.weight * rewards


@pytest.fixture(autouse=True, scope="module")
def _registered():
    hanalab.register.method("next_second")(NextMemberSecond)


def test_by_default_each_member_plays_itself_alone():
    metrics = pulling(levers(), 3, 9, 5).update(0)
    assert [metrics[f"members/{k}/game/score"] for k in range(3)] == [10, 9, 10]
    assert metrics["game/score"] == pytest.approx(29 / 3)


def test_a_member_learns_the_same_whatever_the_others_do():
    first, second = levers(), levers()
    second.members[2].actor.backend.network["head"].bias.data[4] = 3
    for population in first, second:
        for progress in 0, 0.1:
            population.update(progress)
    ours, theirs = ([policy.weights for policy in p.policies()] for p in (first, second))
    np.testing.assert_equal(ours[:2], theirs[:2])
    assert not np.array_equal(ours[0]["head.bias"], ours[1]["head.bias"])
    assert not np.array_equal(ours[2]["head.bias"], theirs[2]["head.bias"])
    assert first.steps == 3 * 2 * 256 * 2


def test_a_method_seats_guests_and_weighs_the_reward():
    population = pulling(levers(methods={"next_second": {"weight": -0.5}}), 3, 3, 5)
    rollout, metrics = population.collector.collect(0)
    assert rollout.actions[:, ::256].tolist() == [[3, 3, 5], [3, 5, 3]]
    assert rollout.own[0].all()
    assert not rollout.own[1].any()
    assert rollout.rewards[1, ::256, 0].tolist() == [-5, 0, 0]
    assert rollout.batch.context[0, ::256].tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert metrics["cross_play"][0].tolist() == [10, 0, 0]
    assert not metrics["score"][1].any()
    assert population.spec.methods[0].seen[0][:, 0].tolist() == [3, 3, 5]


def test_the_critic_learns_who_is_at_the_table():
    comedi = {"comedi": {"alpha": 1, "cross_play": 0.5, "mixed_play": 0}}
    population = pulling(levers(methods=comedi), 3, 3, 5)
    for _ in range(60):
        population.update(0)
    rollout, _ = population.collector.collect(0)
    values, guests = rollout.values[0, :256, 0], rollout.batch.context[0, :256]
    kinds = ~guests.any(1), guests[:, 1] > 0, guests[:, 2] > 0
    assert [values[kind].mean() for kind in kinds] == pytest.approx([10, -10, 0], abs=1)


def test_a_guest_with_a_memory_plays_as_its_policy_does():
    population = tiny(*SMALL, "network.memory=plain", "methods=next_second")
    for weight in population.members[1].actor.parameters():
        torch.nn.init.normal_(weight.data, std=0.3, generator=torch.Generator().manual_seed(0))
    guest, collector = population.policies()[1].mixing(), population.collector
    games, memory = collector.games.batch, guest.new_memory(24)
    for t in range(6):
        memory[games.turn.done[:24]] = 0
        is_theirs, mask = games.turn.seat[:24] == 1, games.turn.action_mask[:24].copy()
        expected = guest.act(games.observe(1)[:24], mask, memory, None)
        with torch.no_grad():
            found = collector.step(t, 0).probabilities[:24].numpy()
        np.testing.assert_allclose(found[is_theirs], expected[is_theirs], atol=1e-4)


def test_mixed_play_opens_with_a_guest_and_learns_only_after_it():
    population = tiny(*SMALL, "methods=comedi", "ppo.num_steps=40")
    (method,), (rollout, _) = population.spec.methods, population.collector.collect(0)
    cross, mixed = method._is_cross, method._is_mixed
    shared, own = rollout.guests[:-1].any(2), rollout.own
    assert shared[:, cross].all()
    assert not shared[:, ~cross & ~mixed].any()
    assert torch.equal(own[:, mixed], ~shared[:, mixed])
    assert 0.1 < own[:, mixed].float().mean() < 0.9
    returns = shared[1:] & ~shared[:-1]
    assert rollout.done[:-1][returns].all(), "a guest came back within a game"


def test_a_loss_knows_its_member():
    seen = []

    @hanalab.register.loss("noting")
    def noting(batch):
        seen.append(batch.member.unique().tolist())
        return 0 * batch.logits.sum()

    levers(losses="noting").update(0)
    assert seen == [[0], [1], [2]]


def test_a_subclass_keeps_its_own_learn():
    @hanalab.register.algorithm("counting")
    class Counting(PPO):
        def learn(self, progress):
            super().learn(progress)
            self.log("learning/number", self.spec.member)

    population = tiny("population.size=2", "algorithm=counting", "counting.num_envs=8")
    metrics = population.update(0)
    assert (metrics["members/1/learning/number"], metrics["learning/number"]) == (1, 0.5)


@pytest.mark.parametrize(
    "changes",
    [
        [*OFF_BELIEF, "network.memory=public_private"],
        [
            *CANONICAL,
            "rules.colors=2",
            "partners=[random, self]",
            "other_play=true",
            "methods=comedi",
        ],
        ["ppo.privileged_critic=false", "ppo.decentralized_critic=true", "methods=comedi"],
        [*CANONICAL, "network.kind=lstm", "episode.games=2", "partners=casual"],
    ],
    ids=["off-belief", "partners", "decentralized", "episodes"],
)
def test_it_goes_with_other_features_and_resumes_exactly(changes):
    whole, resumed = tiny(*SMALL, *changes), tiny(*SMALL, *changes)
    whole.update(0)
    resumed.restore(whole.state())
    resumed.steps = whole.steps
    assert whole.update(0.5) == resumed.update(0.5)
    np.testing.assert_equal(resumed.state(), whole.state())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": "comedi", "population.size": 1}, "needs a population.size of at least 2"),
        ({"methods": "comedi", "ppo.num_envs": 2}, "a kind of play has no game"),
        ({"methods": {"next_second": {"offset": 7}}}, "must be LEARNER, or members from 0 to 2"),
        ({"algorithm": "r2d2"}, "does not support population"),
        ({"population.frozen": 3}, "from 0 to 2"),
        ({"population.frozen": [0, 1, 2]}, "none would learn"),
        ({"population.frozen": 1}, "start_from has no weights for member 1"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        levers(**changes).update(0)
