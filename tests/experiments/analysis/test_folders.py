from pathlib import Path

import pytest

from experiments.analysis.folders import arms_of, expand, expand_to_runs
from game_core import InputError

RUNS = [f"sweep/{arm}/seed-{seed}" for arm in ("a=0", "a=[1]") for seed in range(2)]
MEMBERS = [f"crowd/members/{i}.safetensors" for i in range(11)]


@pytest.fixture(autouse=True)
def _folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policies = [f"{run}/policy.safetensors" for run in [*RUNS, "crowd", "piers/seed-0"]]
    for file in map(Path, [*policies, *MEMBERS, "sweep/report.json", "sweep/new/seed-0/.lock"]):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()


@pytest.mark.parametrize(
    ("name", "agents"),
    [
        ("sweep", RUNS),
        ("sweep/a=[1]", RUNS[2:]),
        ("sweep/*=0", RUNS[:2]),
        ("sweep/*/seed-1", RUNS[1::2]),
        ("crowd", MEMBERS),
        ("cr*", MEMBERS),
        *((name, [name]) for name in (RUNS[0], "piers", "pretrained/hanabi-2p", "x" * 5000)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_name_stands_for_its_agents_in_order(name, agents):
    assert expand(name) == agents


def test_a_population_is_one_run_and_only_a_sweep_has_arms():
    assert expand_to_runs("cr*") == ["crowd"]
    assert arms_of("sweep") == [Path("sweep/a=0"), Path("sweep/a=[1]")]
    assert not any(map(arms_of, ["sweep/a=0", RUNS[0], "crowd", "piers", "sweep/*"]))


def test_a_pattern_without_a_match_is_refused():
    with pytest.raises(InputError, match=r"nothing matches nowhere/\*"):
        expand("nowhere/*")
