import csv
import hashlib
import json
import math

import pytest

import hanalab as lab
from agents import load, pretrained
from agents.bots.uniform import Uniform
from agents.loading import AgentSpec
from experiments.analysis.evaluate import play, summarize
from experiments.analysis.hanabi.suite import SEED, SUITES
from experiments.training.config import Config
from experiments.training.partners import named_agents

GAMES = 24


@pytest.fixture(scope="module", params=[2, 3])
def result(request):
    return lab.teamwork("piers", players=request.param, games=GAMES, workers=1)


def test_the_first_suite_is_the_start_of_the_second(result):
    players = result["provenance"]["rules"]["players"]
    first = lab.teamwork("piers", suite=f"Teamwork-{players}p-v1", games=GAMES, workers=1)
    assert (first["suite"], len(first["partners"])) == (f"teamwork-{players}p-v1", 11 - players)
    assert first["partners"].items() < result["partners"].items()


def test_the_score_is_the_mean_over_the_partners(result):
    rows = result["partners"].values()
    assert result["score"] == pytest.approx(sum(row["mean"] for row in rows) / len(rows))
    variance = sum(row["stderr"] ** 2 for row in rows) / len(rows) ** 2
    assert result["stderr"] == pytest.approx(math.sqrt(variance))
    assert all(row["games"] == GAMES and (row["best_response"] or 25) > row["mean"] for row in rows)
    worst = result["partners"][result["worst_partner"]]
    assert result["worst_score"] == worst["mean"] == min(row["mean"] for row in rows)


def test_the_agent_is_the_one_guest_in_every_seat(result):
    players = result["provenance"]["rules"]["players"]
    guest, host = (load(name, players=players) for name in ("piers", "van-den-bergh"))
    alone = summarize(play([guest, *[host] * (players - 1)], GAMES, SEED + 1, rotate=True))
    assert result["partners"]["van-den-bergh"]["mean"] == alone["mean"]


@pytest.mark.parametrize("version", SUITES)
def test_the_suite_is_frozen(result, version):
    """A change to a partner's rules, options or weights needs a new version of the suite."""
    totals, weights = [], hashlib.sha256()
    for stranger in SUITES[version][players := result["provenance"]["rules"]["players"]]:
        if stranger.agent.startswith(pretrained.PREFIX):
            folder = pretrained.folder_of(stranger.agent)
            weights.update((folder / "policy.safetensors").read_bytes())
        else:
            totals.append(round(result["partners"][stranger.name]["mean"] * GAMES))
    # A network's near ties may fall otherwise on another processor, so its scores are not pinned.
    assert (totals, weights.hexdigest()[:12]) == {
        "teamwork-2p-v1": ([381, 399, 427, 369, 355], "e72e82078742"),
        "teamwork-3p-v1": ([391, 423, 448, 417, 352], "dca7e7dbd7ac"),
        "teamwork-2p-v2": ([381, 399, 427, 369, 355, 0, 63, 60], "92e0a21a88fd"),
        "teamwork-3p-v2": ([391, 423, 448, 417, 352, 20, 202, 63], "0d8dd37aa7d0"),
    }[f"teamwork-{players}p-{version}"]


@pytest.mark.parametrize("folder", pretrained.shipped().values(), ids=pretrained.shipped())
def test_no_shipped_agent_trained_with_a_stranger(folder):
    config = Config.load(folder / "config.yaml")
    strangers = {str(AgentSpec.parse(s.agent)) for suite in SUITES["v2"].values() for s in suite}
    assert not strangers & {str(spec) for spec, _ in named_agents(config.agents(), "partners")}


def test_the_command_prints_and_writes_the_same_figures(hanalab, tmp_path):
    page, table = tmp_path / "page.html", tmp_path / "table.csv"
    command = "teamwork", "pretrained/hanabi-partner-2p", "--games", 4, "--workers", 1
    result = json.loads(hanalab(*command, "--json", "--html", page, "--csv", table)[1])
    headline = f"scores {result['score']:.2f} ± {result['stderr']:.2f} on teamwork-2p-v2"
    assert headline in hanalab(*command)[1]
    assert headline in page.read_text("utf-8")
    with table.open(encoding="utf-8-sig") as file:
        means = {row["partner"]: float(row["mean"]) for row in csv.DictReader(file)}
    assert means == {name: row["mean"] for name, row in result["partners"].items()}


def test_own_strangers_and_repeats_leave_the_first_game_s_score_alone(hanalab, tmp_path):
    command = "teamwork", "piers", "--games", 2, "--workers", 1, "--suite", "v1"
    plain = json.loads(hanalab(*command, "--json")[1])
    command += "--with", "flawed", "--with", "casual,reading=all", "--repeats", 2
    result = json.loads(hanalab(*command, "--json", "--csv", tmp_path / "table.csv")[1])
    assert result["by_repeat"][0] == pytest.approx(plain["score"])
    assert result["score"] == pytest.approx(sum(result["by_repeat"]) / 2)
    assert list(result["own_partners"]) == ["flawed", "casual,reading=all"]
    assert result["own_partners"]["flawed"]["mean"] < result["worst_score"]
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        *_, last = csv.DictReader(file)
    second = result["own_partners"][last["partner"]]["by_repeat"][1]
    assert (last["suite"], float(last["by_repeat_2"])) == ("", second)


def test_the_agent_is_made_once():
    made = []

    class Mine(Uniform):
        def __init__(self, game):
            super().__init__(game)
            made.append(self)

    lab.teamwork(Mine, games=1, workers=1)
    assert len(made) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pretrained/hanabi-4p"], "there are suites for 2 and 3 players, not for 4"),
        (["pretrained/hanabi-3p", "--players", 2], "other rules"),
        (["pretrained/hanamikoji"], "hanamikoji"),
        (["piers", "--suite", "v3"], "unknown suite 'v3'"),
        (["piers", "--suite", "teamwork-2p-v1", "--players", 3], "is not for 3 players"),
        (["piers", "--with", "pretrained/hanamikoji"], "hanamikoji"),
        (["piers", "--games", 0], "the number of games"),
    ],
)
def test_bad_input_is_refused(hanalab, arguments, message):
    status, out, err = hanalab("teamwork", *arguments)
    assert (status, out, message in err) == (2, "", True)
