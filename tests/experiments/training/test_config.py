from pathlib import Path

import pytest

from experiments.training.config import Config
from experiments.training.config_files import read_config, shipped_configs
from game_core import InputError

PLAIN = "seed: 10\nbudget:\n  steps: 2000000\noptimizer:\n  learning_rate: 0.0003\n"


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8"):
        (tmp_path / "run.yaml").write_bytes(text.encode(encoding))
        return Config.load(tmp_path / "run.yaml")

    return load_text


@pytest.mark.parametrize("name", [name for name in shipped_configs() if "studies/" not in name])
def test_a_shipped_config_loads_and_its_resolved_form_reads_back(name, load):
    config = Config.load(name)
    assert load(config.to_yaml()) == config


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8-sig"),
        (PLAIN, "utf-16"),
        (PLAIN.replace("\n", "\r\n"), "utf-8"),
        (PLAIN.upper() + "GAME: Hanabi\nPrecision: AUTO\nEncoding: Canonical\n", "utf-8"),
        (PLAIN.replace("0.0003", "3e-4").replace("2000000", "2e6"), "utf-8"),
        (PLAIN.replace("2000000", "2_000_000").replace("10", "010"), "utf-8"),
        (PLAIN + "rules:\nppo:\n  # games: 8\n", "utf-8"),
        (PLAIN.replace("0.0003", "!!float 3e-4"), "utf-8"),
        (PLAIN + "rules: null\nppo: null\nthreads: null\n", "utf-8"),
    ],
)
def test_files_as_people_save_them_mean_the_same(text, encoding, load):
    assert load(text, encoding) == load(PLAIN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "Seed: 2\n", "line 6: the key 'seed' is given twice"),
        ("a: &a [1, 1]\nb: [*a, *a]\n", "line 2: aliases are not supported"),
        ("seed: !!python/object/apply:print [1]\n", "line 1: could not determine a constructor"),
        ("seed:\xa01\ngame: hanabi\n", r"line 2: .* at the end of 'seed:\\xa01"),
        ("seed: !!map x\n", "not valid YAML"),
        ('game: "\\U99999999"\n', "not valid YAML"),
        (PLAIN + "---\n" + PLAIN, "line 6: expected a single document"),
        (PLAIN + "ppo.num_envs: 4\n", "ppo.num_envs: in a file, indent the key under its section"),
        (PLAIN.replace("10", "null"), "seed: should be a valid integer"),
        ("budget:\n\tsteps: 5\n", "line 2"),
        ("- 1\n", "must hold keys"),
        ("", "must hold keys"),
        ("seed: 1\n", "budget: a value is required"),
        ("budgt: {steps: 1}\n", "^unknown key 'budgt'; did you mean 'budget'.*\nbudget: a value"),
        (PLAIN + "zzzzz: 1\n", r"^unknown key 'zzzzz'; the nearest are [\w.]+, [\w.]+, [\w.]+$"),
        ("budget: {steps: 1, seconds: 1}\n", "budget: give either steps or seconds"),
        (PLAIN + "version: 4\n", "format 4 needs a newer hanalab"),
        (PLAIN + "#" * 100_000, "larger than the limit"),
        ("seed: " + "[" * 5000, "not valid YAML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_cause(text, message, load):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("ppo.entropi=0.1", "unknown key 'ppo.entropi'; did you mean 'ppo.entropy'"),
        ("sed=1", "did you mean 'seed'"),
        ("budget.step=5", "did you mean 'budget.steps'"),
        ("netwrk.width=5", "did you mean 'network'"),
        ("rules.player=3", "did you mean 'rules.players'"),
        ("players=3", "did you mean .*'rules.players'"),
        ("learning_rate=1", "did you mean 'optimizer.learning_rate'"),
        ("network.kind=colour_blind", "did you mean 'color_blind'"),
        ("game=hanab", "did you mean 'hanabi'"),
        ("seed", "expected key=value"),
        ("seed=1.5", "seed: should be a valid integer"),
        ("seed=yes", "seed: expected a number"),
        ("budget.seconds=1:30", "budget.seconds: should be a valid number"),
        ("budget.seconds=inf", "budget.seconds: should be a finite number"),
        ("ppo.gamma=0,99", "ppo.gamma: should be a valid number"),
        ("ppo.num_envs=0", "ppo.num_envs: should be greater than or equal to 1"),
        ("ppo=3", "ppo: expected a section"),
    ],
)
def test_a_bad_override_is_refused_with_its_cause(override, message):
    with pytest.raises(InputError, match=message):
        Config.load("hanabi/quick", [override])


def test_overrides_change_only_what_they_name():
    base = Config.load("hanabi/quick")
    config = Config.load("hanabi/quick", ["rules.players=4", "ppo.entropy.end=3e-4"])
    assert (config.rules["players"], config.rules["hand_size"]) == (4, 4)
    assert (config.ppo.entropy.start, config.ppo.entropy.end) == (base.ppo.entropy.start, 3e-4)
    assert config.budget == base.budget


def test_a_bare_key_is_kept_on_request(tmp_path):
    (path := tmp_path / "study.yaml").write_text("arms:\n  plain:\n  wide: {width: 3e2}\n")
    assert read_config(path, keep_empty=True) == {"arms": {"plain": None, "wide": {"width": "3e2"}}}
    assert list(read_config(path)["arms"]) == ["wide"]


def test_an_override_is_read_in_full():
    config = Config.load(
        "hanabi/clone", ["clone.records=game #2.json", "seed=9.007199254740993e15"]
    )
    assert (config.clone.records, config.seed) == (("game #2.json",), 2**53 + 1)


def test_the_manual_has_every_key():
    docs = Path(__file__).parents[3] / "docs"
    manual = "".join(page.read_text("utf-8") for page in docs.glob("*.md"))
    for name, value in Config.load("hanabi/quick").model_dump(exclude={"rules"}).items():
        for key in [f"{name}.{part}" for part in value] if isinstance(value, dict) else [name]:
            assert f"`{key}`" in manual


def test_one_budget_replaces_the_other():
    budget = Config.load("hanabi/quick", ["budget.seconds=5"]).budget
    assert (budget.steps, budget.seconds) == (None, 5)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(InputError, match="did you mean 'hanabi/quick'"):
        Config.load("hanabi/quik")
