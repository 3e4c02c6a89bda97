"""Runs that take a GPU's fast path, and the plug-ins that they use."""

import torch
from torch import nn

import hanalab
from experiments.training.assembly import make_algorithm
from experiments.training.config_files import leaves
from hanalab.learning import Method, Schedule

_SIZES = {"num_envs": 48, "num_steps": 4, "minibatch": 40}
_MOVING = {"start": 0.5, "end": 0.1}
_CANONICAL = {"encoding": "canonical", "network": {"kind": "mlp", "width": 16}}
_PPO = {"ppo": _SIZES | {"bomb_cost": _MOVING, "entropy": _MOVING | {"geometric": True}}}
_FROZEN = ["self", "pretrained/hanabi-2p-v2", "pretrained/hanabi-partner-2p,greedy=false"]
_POPULATION = {"population.size": 3}
FAST = {
    "ppo": _PPO | {"ppo.target_kl": 1e-4},
    "memory": _PPO | {"network.memory": "plain", "ppo.subsample": 1},
    "partners": _PPO | {"partners": _FROZEN, "losses.kl.agent": "pretrained/hanabi-2p-v2"},
    "pqn": _CANONICAL
    | {"algorithm": "q", "q": _SIZES | {"epsilon": _MOVING, "vdn": True}}
    | {"network.memory": "plain", "network.sad": True, "other_play": True},
    "plug-ins": _PPO
    | {"encoding": "history,length=4", "network": {"kind": "recurrent"}}
    | {"losses": "scheduled", "methods": "noisy"},
    "population": _PPO | _POPULATION | {"methods": "comedi", "ppo.subsample": 1},
    "members with memory": _PPO
    | _POPULATION
    | {"network.memory": "plain", "methods": "comedi", "losses.kl.agent": _FROZEN[1]},
    "members by pqn": _CANONICAL
    | _POPULATION
    | {"algorithm": "q", "q": _SIZES | {"vdn": True}, "methods": "comedi", "other_play": True},
    "members by qpg": _CANONICAL | _POPULATION | {"algorithm": "qpg", "qpg": _SIZES},
    "episodes": _PPO
    | {"episode.games": 2, "network.memory": "plain", "partners": _FROZEN}
    | {"population.size": 2, "ppo.subsample": 1, "ppo.num_steps": 16, "ppo.num_envs": 6}
    | {"ppo.minibatch": 96},  # Random play ends a game within so many steps.
    "hanamikoji": _PPO | {"game": "hanamikoji", "network": {"kind": "per_geisha", "width": 8}},
}


class Recurrent(nn.Module):
    features = state_size = 8

    def __init__(self, spec, counts_calls: bool = False):
        super().__init__()
        self.cell, self.head = nn.GRUCell(spec.observation_size, 8), nn.Linear(8, spec.action_count)
        self.calls, self.stride = 0, int(counts_calls)

    def forward(self, observation, state):
        self.calls += self.stride
        state = self.cell(observation / 100, state)
        return self.head(state), state, state


def scheduled(batch, strength: Schedule = Schedule(**_MOVING)):  # noqa: B008
    return strength.at(batch.progress) * batch.logits.float().square().mean()


scheduled.capturable = True


class Noisy(Method):
    capturable = True

    def __init__(self, spec):
        pass

    def privileged(self, features, movers):
        return features + torch.rand_like(features)


def register():
    hanalab.register.network("recurrent")(Recurrent)
    hanalab.register.loss("scheduled")(scheduled)
    hanalab.register.method("noisy")(Noisy)


def config(changes):
    base = {"budget.steps": 1e4, "threads": 1, "evaluation.games": 50}
    if "game" not in changes:
        base["encoding"] = "rich_cards"
    if "network" not in changes:
        base["network"] = {"kind": "per_card", "width": 16}
    if "ppo" in changes:
        changes = changes | {"ppo": {"subsample": 0.5} | changes["ppo"]}
    return hanalab.Config.load(base | dict(leaves(changes, keep_empty=True)))


def algorithm_for(changes):
    return make_algorithm(config(changes))
