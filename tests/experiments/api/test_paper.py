"""From a finished sweep to a figure and a table of groups."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import hanalab as lab
from experiments.analysis.crossplay import crossplay
from experiments.analysis.evaluate import evaluate
from experiments.studies import plots
from experiments.studies.curves import band
from game_core.streams import Purpose

ARMS = ["ppo.entropy=0", "ppo.entropy.start=0.5 ppo.entropy.end=0"]
SWEEP = {
    "config": "toy/matrix",
    "set": {"budget.steps": 2048, "evaluation": {"games": 40, "every": 1024}},
    "grid": {"ppo.entropy": [0, {"start": 0.5, "end": 0}]},
    "best_by": "Cross_Play",
    "crossplay": 40,
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return lab.sweep(SWEEP, out=tmp_path_factory.mktemp("sweep"), workers=1)


@pytest.fixture
def runs(report):
    return [[report.folder / run for run in arm["provenance"]["agents"]] for arm in report["arms"]]


def with_the_others(scores):
    return (np.sum(scores, axis=1) - np.diagonal(scores)) / (len(scores) - 1)


def test_a_sweep_picks_by_cross_play_on_the_selection_decks(report, runs):
    def scores(purpose):
        played = (crossplay([*map(lab.load, arm)], 40, purpose=purpose) for arm in runs)
        return np.array([with_the_others(result.matrices()["mean"]) for result in played])

    chosen, final = scores(Purpose.SELECTION), scores(Purpose.EVALUATION)
    assert not np.allclose(chosen, final)
    arm, run = chosen.mean(axis=1).argmax(), chosen.argmax()
    expected = {"name": ARMS[arm], "selection": chosen[arm].mean(), "mean": final[arm].mean()}
    assert report["best"]["arm"] == pytest.approx(expected)
    name = report["provenance"]["agents"][run]
    expected = {"name": name, "selection": chosen.flat[run], "mean": final.flat[run]}
    assert report["best"]["run"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "need"),
    [
        ({"seeds": 1}, "at least two seeds"),
        ({"crossplay": 0}, "`crossplay` above 0"),
        ({"config": "hanamikoji/tiny"}, "a cooperative game"),
        ({"grid": {"game": ["matrix", "levers"]}}, "the same rules"),
    ],
)
def test_a_choice_by_cross_play_that_cannot_be_made_is_refused(change, need, tmp_path):
    with pytest.raises(lab.InputError, match=f"cross_play needs {need}"):
        lab.sweep(SWEEP | change, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_sweep_is_a_group_for_each_arm(report, runs):
    result = lab.crossplay(report, games=40)
    groups, scores = result["groups"], np.array(result["mean"])
    assert groups["names"] == ARMS
    assert result["agents"][1] == "ppo.entropy=0: seed-1"
    assert result["provenance"]["agents"] == [str(run) for arm in runs for run in arm]
    assert groups["self_play"][0] == pytest.approx(scores[:3, :3].trace() / 3)
    within = report["arms"][0]["figures"]["cross_play"]["mean"]
    assert groups["cross_play"][0] == pytest.approx([within, scores[:3, 3:].mean()])
    assert f"self-play & with {ARMS[0]} & with {ARMS[1]} " in result.to_latex()


def test_labels_are_the_same_in_python_and_on_the_command_line(report, hanalab, monkeypatch):
    monkeypatch.chdir(report.folder)
    pattern, label = "ppo.entropy=0/seed-[01]", "50% & $x_1$ <b>"
    labelled = {label: pattern, "Rules": ["random", lab.Run("ppo.entropy=0/seed-2")]}
    result = lab.crossplay(labelled, games=5)
    words = f"{label}={pattern}", "Rules=random", "Rules=ppo.entropy=0/seed-2", "--games", 5
    assert json.loads(hanalab("crossplay", *words, "--json")[1]) == result
    assert f"{result['groups']['cross_play'][0][1]:.2f} ± " in hanalab("crossplay", *words)[1]
    assert r"  50\% \& \$x\_1\$ \textless{}b\textgreater{} & 2 & " in result.to_latex()
    assert "<b>" not in result.to_html()
    assert lab.crossplay([pattern, "random"], games=1)["groups"]["names"] == [pattern, "random"]


def test_labels_of_single_agents_head_the_matrix():
    result = lab.crossplay({"A": "hgroup,level=1", "B_": "piers"}, games=3)
    [table] = result.tables()
    assert table.columns == ["", "A", "B_"]
    assert result["groups"]["cross_play_stderr"][0] == [None, pytest.approx(result["stderr"][0][1])]
    assert "groups" not in lab.crossplay(["hgroup,level=1", "piers"], games=1)


def test_a_population_is_a_group_of_its_members(runs, tmp_path, caplog):
    (tmp_path / "members").mkdir()
    for i, run in enumerate(runs[0]):
        shutil.copy(run / "policy.safetensors", tmp_path / "members" / f"{i}.safetensors")
    shutil.copy(runs[0][0] / "config.yaml", tmp_path)
    result = lab.crossplay({"P": f"{tmp_path},greedy=false"}, games=5)
    assert result["agents"] == ["P: 0", "P: 1", "P: 2"]
    assert result["mean"] == lab.crossplay([f"{r},greedy=false" for r in runs[0]], games=5)["mean"]
    assert "is not finished" in caplog.text


@pytest.mark.parametrize(
    ("agents", "message"),
    [
        ({"A": []}, "needs a label and an agent"),
        ({" ": "piers"}, "needs a label and an agent"),
        ({}, "name at least one agent"),
        (["A=piers", "A=piers"], "the group A has piers twice"),
        ("A=nowhere/*", "nothing matches nowhere"),
    ],
)
def test_a_bad_group_is_refused(agents, message):
    with pytest.raises(lab.InputError, match=message):
        lab.crossplay(agents)


@pytest.mark.parametrize(
    ("asked", "metric", "words"),
    [(None, "selection/mean", "evaluated score"), *[("speed/steps_per_second",) * 3]],
)
def test_a_curve_is_an_arm_s_mean_in_a_band_of_one_error(report, runs, asked, metric, words):
    [axes] = lab.curves(report, asked).axes
    values = np.array([lab.Run(run).metrics[metric].values for run in runs[1]])
    mean, error = values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(3)
    assert axes.get_ylabel() == words
    assert axes.lines[1].get_ydata() == pytest.approx(mean)
    edges = axes.collections[1].get_paths()[0].vertices[:, 1]
    assert (edges.min(), edges.max()) == pytest.approx((min(mean - error), max(mean + error)))


def test_without_an_evaluated_score_the_legend_says_so(report, runs, tmp_path):
    old = Path(__file__).parents[2] / "stored" / "run-1-q"
    figure = lab.curves({r"_$\bad{$": runs[0], "Old": old})
    assert [text.get_text() for text in figure.axes[0].get_legend().get_texts()] == [
        r"_$\bad{$ (n = 3, evaluated score)",
        "Old (n = 1, score of training games)",
    ]
    figure.savefig(tmp_path / "curves.pdf")
    assert b"/Type3" not in (tmp_path / "curves.pdf").read_bytes()
    with pytest.raises(lab.InputError, match="did you mean 'game/score'"):
        lab.curves(report, "game/scores")


def test_a_report_has_its_plots_as_vectors_too(report):
    assert {arm["curve_metric"] for arm in report["arms"]} == {"selection/mean"}
    for name in "scores", "curves":
        assert (report.folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "ppo.entropy=0" in (report.folder / f"{name}.svg").read_text()


def test_runs_that_log_at_other_steps_are_averaged_where_all_have_been():
    steps, mean, error = band([[[0, 0], [4, 4]], [[1, 3], [3, 5], [9, 11]]])
    np.testing.assert_allclose([steps, mean, error], [[1, 3, 4], [2, 4, 5], [1, 1, 1]])


def test_a_population_is_selected_by_all_its_members(tmp_path, monkeypatch):
    monkeypatch.setattr(plots.Plot, "encoded", lambda *arguments: b"")
    changes = {"budget.steps": 2048, "evaluation.games": 40, "population.size": 3}
    report = lab.sweep(
        {"config": "toy/matrix", "seeds": 1, "set": changes}, out=tmp_path, workers=1
    )
    members = map(lab.load, tmp_path.glob("base/seed-0/members/*"))
    scores = [evaluate([member], 40, purpose=Purpose.SELECTION)["mean"] for member in members]
    assert len(set(scores)) > 1
    assert report["best"]["run"]["selection"] == pytest.approx(np.mean(scores))
