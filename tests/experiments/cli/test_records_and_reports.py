"""`eval`, `replay`, `crossplay` and `conventions`, as they are typed."""

import csv
import json
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from agents.networks import NetworkConfig, make_network
from agents.policies.trained import POLICY_FILE, TrainedPolicy
from hanabi_env import Hanabi

MARKUP = '<img src=x onerror="alert(1)">[bold]'
FORMULA = '=HYPERLINK("x";"y"),1'


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def as_json(hanalab):
    def run(*arguments):
        status, output, errors = hanalab(*arguments, "--json")
        assert (status, "hanalab:" in errors) == (0, False)
        return json.loads(output)

    return run


@pytest.fixture
def games(as_json):
    as_json("eval", "piers", "--games", 3, "--record", "games.jsonl")
    return Path("games.jsonl")


def save_agent(folder, **rules):
    network = make_network(Hanabi.create(**rules), "canonical", NetworkConfig(width=4))
    weights = {name: np.zeros(shape) for name, shape in network.weight_shapes().items()}
    Path(folder).mkdir()
    TrainedPolicy(network, weights).save(Path(folder, POLICY_FILE))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), set()
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.add(data)

    def is_inert(self):
        return not {"img", "script", "link"} & self.tags and not {"src", "href"} & self.attributes


def sheet(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_eval_prints_its_metrics(hanalab, as_json):
    metrics = as_json("eval", "piers", "iggi", "--games", 20)
    assert metrics.keys() >= {"mean", "stderr", "games", "lenient_mean", "perfect", "bombed"}
    assert f"score {metrics['mean']:.3f}" in hanalab("eval", "piers", "iggi", "--games", 20)[1]


def test_a_class_may_be_named_alone_or_inside_a_wrapper(as_json):
    uniform = "agents.bots.uniform:Uniform"
    by_class, by_name = (as_json("eval", agent, "--games", 5) for agent in (uniform, "random"))
    assert by_class == by_name | {"provenance": by_name["provenance"] | {"agents": [uniform]}}
    assert as_json("eval", f"forgetful:{uniform},rate=0.2", "--games", 5)["games"] == 5


def test_recorded_games_replay_to_the_scores_of_the_evaluation(as_json):
    command = "eval", "piers", "outer", "piers", "--players", 3, "--games", 9
    metrics = as_json(*command, "--record", "games.jsonl")
    assert metrics == as_json(*command)
    replayed = as_json("replay", "games.jsonl")
    assert [game["line"] for game in replayed] == list(range(1, 10))
    assert np.mean([game["score"] for game in replayed]) == metrics["mean"]
    assert (replayed[0]["players"], replayed[0]["names"]) == (3, ["piers 0", "outer", "piers 2"])


def test_an_agent_and_its_records_measure_the_same(as_json, games):
    agent, recorded = as_json("conventions", "piers", games, "--games", 3)
    assert (agent.pop("name"), recorded.pop("name")) == ("piers", "games.jsonl")
    assert (list(agent.pop("by_player")), len(recorded.pop("by_player"))) == ([], 2)
    assert agent.pop("provenance")["rules"] == recorded.pop("provenance")["rules"]
    assert agent == recorded


def test_a_bad_game_fails_the_check_but_not_the_measures(hanalab, games):
    first, _, third = games.read_text().splitlines()
    games.write_text(f"{first}\n{{broken\n{third}\n")
    status, output, errors = hanalab("replay", games, "--json")
    assert (status, [game["line"] for game in json.loads(output)]) == (2, [1, 3])
    assert "games.jsonl, line 2: not valid JSON" in errors
    assert "refused 1 of 3 games" in errors

    status, output, errors = hanalab("conventions", games, "--json")
    [measures] = json.loads(output)
    assert (status, measures["games"], measures["refused"]) == (0, 2, 1)
    assert "games.jsonl, line 2" in errors


def test_replay_takes_rules(as_json, games):
    assert {game["score"] for game in as_json("replay", games, "--rule", "scoring=perfect")} == {0}


def test_crossplay_gives_the_same_matrix_in_every_form(hanalab, as_json):
    command = "crossplay", "iggi", "outer", "--games", 10
    result = as_json(*command, "--html", "page.html", "--csv", "table.csv")
    assert result["agents"] == ["iggi", "outer"]
    assert result["self_play"] == pytest.approx(np.trace(result["mean"]) / 2)
    assert result["cross_play"] == pytest.approx(result["mean"][0][1])
    means = np.ravel(result["mean"]).tolist()
    assert [float(row["mean"]) for row in sheet("table.csv")] == means
    assert Page("page.html").texts >= {f"{mean:.2f}" for mean in means}
    status, output, _ = hanalab(*command, "--html", "page.html")  # A report may be replaced.
    assert status == 0
    assert all(f"{mean:.2f}" in output for mean in means)


def test_crossplay_of_opponents_keeps_negative_numbers_numbers(as_json):
    options = "--game", "hanamikoji", "--games", 20, "--csv", "t.csv", "--html", "p.html"
    as_json("crossplay", "random", "greedy", *options)
    assert float(sheet("t.csv")[1]["mean"]) < 0
    assert "Win rate" in Page("p.html").texts
    heading = f"against the others, random {float(sheet('t.csv')[1]['mean']):+.2f}, greedy +"
    assert heading in Path("p.html").read_text("utf-8")


def test_a_matrix_wider_than_the_screen_loses_no_column(hanalab):
    _, output, _ = hanalab("crossplay", *["random"] * 12, "--games", 2)
    assert "(continued)" in output
    assert output.count("±0.00") == 12 * 12


def test_players_names_stay_text(hanalab, games):
    names = [MARKUP, FORMULA], ["\t@x", " +1"], ["\x1b[2J\ud800", "-1"]
    lines = zip(games.read_text().splitlines(), names, strict=True)
    games.write_text("\n".join(json.dumps(json.loads(g) | {"players": n}) for g, n in lines))
    status, output, _ = hanalab("conventions", games, "--html", "p.html", "--csv", "t.csv")
    assert status == 0
    assert "[bold]" in output
    assert "\x1b[2J" not in output + hanalab("replay", games)[1]
    page = Page("p.html")
    assert page.is_inert()
    assert page.texts >= {MARKUP, FORMULA}
    guarded = {f"'{name}" for name in (FORMULA, "\t@x", " +1", "\x1b[2J?", "-1")}
    assert {row["player"] for row in sheet("t.csv")} == {"", MARKUP, *guarded}


def test_agents_names_stay_text(as_json):
    name = '=1+1"><img src=x>'
    save_agent(name)
    for command, column in ("crossplay", "agent"), ("conventions", "name"):
        as_json(command, name, "piers", "--games", 2, "--html", "p.html", "--csv", "t.csv")
        assert Page("p.html").is_inert()
        assert name in Page("p.html").texts
        assert sheet("t.csv")[0][column] == f"'{name}"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("eval", "name at least one agent"),
        ("eval pierce", "did you mean 'piers'"),
        ("eval piers piers piers", "2 players need 1 agent or 2, not 3"),
        ("eval piers --rule tokens=3", "unknown key 'rules.tokens'"),
        ("eval nowhere:Agent", "cannot import nowhere:Agent"),
        ("eval piers --record games.jsonl", "--record would overwrite games.jsonl"),
        ("eval piers --record absent/new.jsonl", "there is no folder absent"),
        ("eval piers --record new.jsonl --games 100001", "from 1 to 100,000"),
        ("eval random --game hanamikoji --record new.jsonl", "are for hanabi, not hanamikoji"),
        ("eval piers --games 2.7", "--games must be a whole number, not 2.7"),
        ("crossplay piers --players=25e-1", "--players must be a whole number"),
        ("eval piers --record=", "--record is empty"),
        ("train toy/levers --out=", "--out is empty"),
        ("list --plugin absent.py", "there is no plug-in file absent.py"),
        ("replay", "name at least one file"),
        ("replay absent.json", "no file or folder absent.json"),
        ("replay ~nobody-at-all/a.json", "no file or folder ~nobody-at-all"),
        ("replay trio/policy.safetensors", "holds no games, but perhaps an agent"),
        ("crossplay piers trio --players 2", "trio was trained under other rules: players=3"),
        ("crossplay piers --games 0", "the number of games"),
        ("crossplay piers --html same --csv same", "both name"),
        ("conventions", "name at least one agent or file"),
        ("conventions random --game hanamikoji", "conventions are for hanabi, not hanamikoji"),
        ("conventions absent.jsonl", "no file or folder absent.jsonl"),
        ("conventions piers --html games.jsonl", "--html would overwrite games.jsonl"),
        ("conventions games.csv --csv ./games.csv", "--csv would overwrite games.csv"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(hanalab, games, command, message):
    save_agent("trio", players=3)
    Path("games.csv").write_bytes(games.read_bytes())
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    status, output, errors = hanalab(*command.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before
