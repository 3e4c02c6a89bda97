"""A config, sweep, study or override is refused, or else means the same when it is written back."""

import contextlib
import random
from pathlib import Path

import atheris
import yaml

from experiments.studies.files import read_study, read_sweep
from experiments.training.config import Config
from experiments.training.config_files import leaves, replaced
from game_core import InputError
from tests.fuzz.harness import fuzz, names_a_path_outside

MODULES = (
    *("experiments.training.config", "experiments.training.overrides", "experiments.studies"),
    *("game_core.settings", "game_core.options", "game_core.pairs", "game_core.registry"),
    *("agents.learning.settings", "hanabi_env.config", "hanamikoji_env.config"),
    *("yaml.scanner", "yaml.constructor"),
)
ROOT = Path(__file__).parents[2]
FILES = sorted([*ROOT.glob("configs/*/*.yaml"), *ROOT.glob("tests/stored/*/config.yaml")])
SEEDS = [
    *(path.read_bytes() for path in FILES),
    b"config: toy/matrix\nseeds: [1, 2]\nset: {ppo.gamma: 0.9}\ngrid: {network.width: [8, 16]}",
    b"rules.players=3\npartners=['search:piers,budget=9', iggi]\nppo.entropy=[0.1, 3e-4]",
    b"network.kind=mlp\nencoding=canonical\nbudget.seconds=1",
]
KEYS = [
    *dict(leaves(Config.load("hanabi/quick").model_dump(), keep_empty=True)),
    *("network", "rules", "rules.preset", "encoding.depth", "ppo", "losses.auxiliary", "method"),
    *("seeds", "grid.seed", "grid.rules", "set.rules", "laptop.seeds", "laptop.arms.a", "findings"),
]
VALUES = [
    *(None, True, -1, 0, 1, 3, 0.5, 2**64, 10**400, 1e999, "nan", "", "\0", "~\0", "\ud800", "²"),
    *("$a", "q", "clone", "hanamikoji", "mlp", "cards", [], [[]], [1, 0], [None], {}, {"": {}}),
]


def mutate(data, max_size, seed):
    """Changed bytes mostly make an unknown key, so more often give a known one another value."""
    rng = random.Random(seed)
    try:
        values = yaml.load(data, yaml.CSafeLoader)
        own_keys = [key for key, _ in leaves(values)]
    except Exception:
        own_keys = []
    if not own_keys or rng.random() < 0.4:
        return atheris.Mutate(data, max_size)
    key = rng.choice(rng.choice([own_keys, KEYS]))
    return yaml.safe_dump(replaced(values, key, rng.choice(VALUES))).encode()[:max_size]


def check(data):
    text = data.decode(errors="surrogateescape")  # As a command line arrives.
    if names_a_path_outside(text):
        return
    path = Path("given.yaml")
    path.write_bytes(data)
    with contextlib.suppress(InputError):
        if "laptop" in text or "grid" in text:
            plan = read_study(str(path)) if "laptop" in text else read_sweep(path)
            plan.require_true_labels(Path("out"))
    for source, overrides in (path, ()), ("hanabi/quick", text.splitlines()):
        try:
            config = Config.load(source, overrides)
        except InputError:
            continue
        path.write_text(config.to_yaml(), "utf-8")
        assert Config.load(path).in_effect() == config.in_effect()
        return


if __name__ == "__main__":
    fuzz(check, SEEDS, MODULES, mutate)
