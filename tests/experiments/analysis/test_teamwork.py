import csv
import hashlib
import json
import math

import pytest

import hanalab as lab
from agents import load, pretrained
from agents.loading import Spec
from experiments.analysis.evaluate import play, summarize
from experiments.analysis.hanabi.suite import SEED, SUITES
from experiments.training.config import Config
from experiments.training.population import members

GAMES = 24


@pytest.fixture(scope="module", params=[2, 3])
def result(request):
    return lab.teamwork("piers", players=request.param, games=GAMES, workers=1)


def test_the_score_is_the_mean_over_the_partners(result):
    rows = result["partners"].values()
    assert result["score"] == pytest.approx(sum(row["mean"] for row in rows) / len(rows))
    variance = sum(row["stderr"] ** 2 for row in rows) / len(rows) ** 2
    assert result["stderr"] == pytest.approx(math.sqrt(variance))
    assert all(row["games"] == GAMES and row["best_response"] > row["mean"] for row in rows)


def test_the_agent_is_the_one_guest_in_every_seat(result):
    players = result["provenance"]["rules"]["players"]
    guest, host = (load(name, players=players) for name in ("piers", "van-den-bergh"))
    alone = summarize(play([guest, *[host] * (players - 1)], GAMES, SEED + 1, rotate=True))
    assert result["partners"]["van-den-bergh"]["mean"] == alone["mean"]


def test_the_suite_is_frozen(result):
    """A change to a partner's rules, options or weights needs a new version of the suite."""
    totals = [round(row["mean"] * GAMES) for row in result["partners"].values()]
    weights = hashlib.sha256()
    for stranger in SUITES["v1"][result["provenance"]["rules"]["players"]]:
        if stranger.agent.startswith(pretrained.PREFIX):
            folder = pretrained.folder_of(stranger.agent)
            weights.update((folder / "policy.safetensors").read_bytes())
    # A network's near ties may fall otherwise on another processor, so its scores are not pinned.
    assert (totals[:5], weights.hexdigest()[:12]) == {
        "teamwork-2p-v1": ([381, 399, 427, 369, 355], "e72e82078742"),
        "teamwork-3p-v1": ([391, 423, 448, 417, 352], "dca7e7dbd7ac"),
    }[result["suite"]]


@pytest.mark.parametrize("folder", pretrained.shipped().values(), ids=pretrained.shipped())
def test_no_shipped_agent_trained_with_a_stranger(folder):
    config = Config.load(folder / "config.yaml")
    strangers = {str(Spec.parse(s.agent)) for suite in SUITES["v2"].values() for s in suite}
    assert not strangers & {str(spec) for spec, _ in members(config.agents(), "partners")}


def test_the_command_prints_and_writes_the_same_figures(hanalab, tmp_path):
    page, table = tmp_path / "page.html", tmp_path / "table.csv"
    command = "teamwork", "pretrained/hanabi-partner-2p", "--games", 4, "--workers", 1
    result = json.loads(hanalab(*command, "--json", "--html", page, "--csv", table)[1])
    headline = f"scores {result['score']:.2f} ± {result['stderr']:.2f} on teamwork-2p-v1"
    assert headline in hanalab(*command)[1]
    assert headline in page.read_text("utf-8")
    with table.open(encoding="utf-8-sig") as file:
        means = {row["partner"]: float(row["mean"]) for row in csv.DictReader(file)}
    assert means == {name: row["mean"] for name, row in result["partners"].items()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pretrained/hanabi-4p"], "there are suites for 2 and 3 players, not for 4"),
        (["pretrained/hanabi-3p", "--players", 2], "other rules"),
        (["pretrained/hanamikoji"], "hanamikoji"),
        (["piers", "--games", 0], "the number of games"),
    ],
)
def test_bad_input_is_refused(hanalab, arguments, message):
    status, out, err = hanalab("teamwork", *arguments)
    assert (status, out, message in err) == (2, "", True)
