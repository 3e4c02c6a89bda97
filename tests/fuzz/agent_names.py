"""An agent's name is refused, or else gives a policy and reads the same when it is written back."""

import random

import atheris

import agents
from agents.loading import AgentSpec
from agents.policies.trained import TrainedOptions
from agents.registry import AGENTS, WRAPPERS
from game_core import InputError, Policy
from tests.fuzz.harness import fuzz, names_a_path_outside

MODULES = (
    *("agents.loading", "agents.pretrained", "agents.registry", "agents.search.wrapper"),
    *("game_core.settings", "game_core.options", "game_core.pairs", "game_core.registry"),
)
SEEDS = [
    *(name.encode() for name in AGENTS),
    b"Search:forgetful:piers,budget=10",
    b"search:greedy",
    b"pretrained/hanabi-2p,greedy=false,transfer=true",
    b"agents.bots.uniform:Uniform",
    b"~/runs/a,b/policy.safetensors",
]
OPTIONS = [TrainedOptions, *(entry.options for entry in (*AGENTS.entries(), *WRAPPERS.entries()))]
KEYS = sorted({key for options in OPTIONS for key in options.model_fields})
VALUES = ["", "-1", "0", "1", "0.5", "3e-4", "nan", "inf", "9" * 30, "9" * 5000, "true", "²", "\0"]


def mutate(data, max_size, seed):
    """Changed bytes seldom spell an option or a wrapper, so sometimes add one."""
    rng = random.Random(seed)
    option = f",{rng.choice(KEYS)}={rng.choice(VALUES)}".encode()
    wrapper = f"{rng.choice(list(WRAPPERS))}:".encode()
    mutants = [data + option, wrapper + data, atheris.Mutate(data, max_size)]
    return rng.choices(mutants, (3, 1, 6))[0][:max_size]


def check(data):
    text = data.decode(errors="surrogateescape")  # As a command line arrives.
    if names_a_path_outside(text):
        return
    for game in "hanabi", "hanamikoji":
        try:
            policy = agents.load(text, game)
        except InputError:
            continue
        assert isinstance(policy, Policy)
        assert policy.game.name == game
        assert AgentSpec.parse(str(AgentSpec.parse(text))) == AgentSpec.parse(text)


if __name__ == "__main__":
    fuzz(check, SEEDS, MODULES, mutate)
