from itertools import product
from pathlib import Path

import numpy as np
import pytest

from experiments.studies.files import read_study, read_sweep, shipped_studies
from experiments.studies.runs import planned_runs, unfinished
from game_core import InputError

STORED = Path(__file__).parents[2] / "stored"
STUDY = (STORED / "study-1.yaml").read_text()


@pytest.fixture
def written(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "file.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "file.yaml"

    return write


ON_SMALL_GAMES = "memory", "off-belief", "other-play", "sad"


@pytest.mark.parametrize(
    ("name", "size"),
    [*product(shipped_studies(), ["laptop", "paper"]), *product(ON_SMALL_GAMES, ["workstation"])],
)
def test_a_shipped_study_is_ready_to_run(name, size, tmp_path):
    plan = read_study(name, size)
    assert planned_runs(plan.changed({}, seeds=1).arms, tmp_path)
    plan.changed({"budget.steps": "1e3"}, seeds=None).require_true_labels(tmp_path)
    assert plan.findings
    assert any("not run" in note for note in plan.notes)
    assert not any("\n" in note for note in plan.notes)


@pytest.mark.parametrize("name", ON_SMALL_GAMES)
def test_a_workstation_size_plays_the_full_game_under_three_seeds(name, tmp_path):
    plan = read_study(name, "workstation")
    assert all(len(arm.seeds) >= 3 for arm in plan.arms)
    rules = [run.config.make_network().game.config for run in planned_runs(plan.arms, tmp_path)]
    assert {(config.players, config.max_score) for config in rules} == {(2, 25)}


def test_a_size_may_have_findings_of_its_own_about_its_own_arms(written):
    size = "workstation: {config: toy/levers, arms: {big: {}}, findings: [{claim: c, check: %s}]}"
    path = str(written(STUDY + size % "big.gap > 1"))
    assert [finding.claim for finding in read_study(path, "workstation").findings] == ["c"]
    assert read_study(path).findings == read_study(str(STORED / "study-1.yaml")).findings
    with pytest.raises(InputError, match=r"findings: .*'small'"):
        read_study(str(written(STUDY + size % "small.gap > 1")))
    with pytest.raises(InputError, match="has no workstation size"):
        read_study(str(written(STUDY)), "workstation")


def test_a_sweep_has_a_run_for_each_seed_and_point(tmp_path):
    runs = planned_runs(read_sweep(STORED / "sweep-1.yaml").arms, tmp_path)
    assert [(run.config.ppo.entropy.start, run.config.seed) for run in runs] == [
        (entropy, seed) for entropy in (0, 0.1) for seed in (0, 1, 5)
    ]
    assert runs[2].path == tmp_path / "optimizer.learning_rate=3e-2+ppo.entropy=0" / "seed-5"
    config = runs[0].config
    assert (config.budget.steps, config.evaluation.games, config.threads) == (4000, 50, 1)


def test_any_value_gets_a_folder_of_its_own(written, tmp_path):
    values = "[../../up, a/b, a_b, A_B, 'a b', " + "x" * 300 + "]"
    arms = read_sweep(written(f"config: toy/levers\ngrid: {{clone.players: {values}}}")).arms
    paths = {run.path.parent.resolve() for run in planned_runs(arms, tmp_path)}
    assert {path.parent for path in paths} == {tmp_path}
    assert len({path.name.lower() for path in paths}) == 6


def test_later_settings_win_and_a_config_may_lie_beside_the_file(written, tmp_path):
    (tmp_path / "base.yaml").write_text("game: matrix\nbudget: {steps: 5}\nppo: {clip: 0.5}")
    text = "Config: base.yaml\r\nSet: {budget.steps: 7, PPO: {discount: 0.2}}\r\n"
    text += "grid:\r\n  ppo.epochs: [3]"
    plan = read_sweep(written(text, "utf-8-sig"))
    plan = plan.changed({"budget.seconds": "9", "ppo.gamma": "0.3"}, seeds=1)
    [run] = planned_runs(plan.arms, tmp_path)
    assert (run.config.ppo.clip, run.config.ppo.epochs, run.config.ppo.gamma) == (0.5, 3, 0.3)
    assert (run.config.budget.steps, run.config.budget.seconds) == (None, 9)
    assert plan.notes == ["Changed from the file: budget.seconds=9 ppo.gamma=0.3 seeds=1"]


def test_an_arm_or_section_with_nothing_after_it_is_empty(written):
    text = "title: t\nlaptop:\n  config: toy/levers\n  set:\n  arms:\n    plain:\n    other:"
    arms = read_study(str(written(text))).arms
    assert [(arm.name, arm.overrides) for arm in arms] == [("plain", {}), ("other", {})]


def test_an_arm_builds_on_the_same_seed_of_another(tmp_path):
    runs = planned_runs(read_study(str(STORED / "study-1.yaml")).arms, tmp_path)
    *levers, guest, matrix = runs
    assert guest.config.evaluation.against == str(tmp_path / "levers" / "seed-1")
    assert matrix.config.evaluation.games != 50  # With its own config, it takes nothing else.
    assert unfinished(runs, ["Guest"]) == [*levers, guest]
    with pytest.raises(InputError, match="did you mean 'matrix'"):
        unfinished(runs, ["matrics"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2", "needs a newer hanalab"),
        ("seeds: 0", "seeds: their number must be an integer from 1 to 100"),
        ("seeds: yes", "expected a number"),
        ("seeds: [1, 01]", "one is given twice"),
        ("seeds: [-1]", "each must be an integer from 0"),
        ("seed: 3", "did you mean 'seeds'"),
        ("grid: {seed: [1, 2]}", "`seed` cannot be set"),
        ("grid: {ppo.clip: 0.1}", "grid.ppo.clip: should be a valid list"),
        ("grid:\n  ppo.clip:", "grid.ppo.clip: should be a valid list"),
        ("set:\n  ppo.clip:", "ppo.clip: should be a valid number"),
        ("grid: {ppo.clip: []}", "at least 1 item"),
        ("grid: {ppo.clip: [0.1, 0.1]}", "ppo.clip=0.1 is given twice"),
        ("grid: {ppo.clip: [0.1, -1]}", "ppo.clip=-1: ppo.clip: should be greater than 0"),
        ("grid: {ppo.clipp: [0.1]}", "did you mean 'ppo.clip'"),
        ("set: {ppo.clip: 1, ppo: {clip: 2}}", "ppo.clip is given twice"),
        ("set: {ppo.discount: 1}\ngrid: {ppo.gamma: [0.9]}", "ppo.gamma would be overridden"),
        ("set: {budget.steps: 9}\ngrid: {budget.seconds: [1]}", "steps would be overridden"),
        ("grid: {ppo.entropy: [1], ppo.entropy.end: [0]}", "ppo.entropy.end would override"),
        ("grid: {q.epsilon: [0.1]}", "q.epsilon has no effect in q.epsilon=0.1: the algorithm is"),
        ("grid: {algorithm: [ppo, q], ppo.clip: [1]}", "ppo.clip has no effect in algorithm=q"),
        ("set: {off_belief.samples: 4}", "no effect in any arm: off_belief.level is 0"),
        ("grid: {ppo.clip: [0.1, 1e-1]}", "ppo.clip=0.1 and ppo.clip=1e-1 come to the same"),
        ("grid: {" + ", ".join(f"k{i}: [0, 1]" for i in range(60)) + "}", "number of runs"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(hanalab, written, text, message):
    path = written(f"config: toy/levers\n{text}")
    status, _, error = hanalab("sweep", path, "--out", path.parent / "out")
    assert (status, message in error) == (2, True), error
    assert not (path.parent / "out").exists()


@pytest.mark.parametrize(
    ("command", "file", "change", "message"),
    [
        ("sweep", "sweep-1", "ppo.entropy=0.5", "would override ppo.entropy in the arm"),
        ("sweep", "sweep-1", "PPO={clip: 1}", "would override ppo.entropy in the arm"),
        ("sweep", "sweep-1", "ppo.entropy.until=0.5", "would override ppo.entropy in the arm"),
        ("sweep", "sweep-1", "q.vdn=true", "q.vdn has no effect in any arm"),
        ("reproduce", "study-1", "evaluation.against=random", "against in the arm guest"),
    ],
)
def test_a_change_that_would_belie_a_label_is_refused(
    command, file, change, message, hanalab, tmp_path
):
    status, _, error = hanalab(command, STORED / f"{file}.yaml", change, "--out", tmp_path / "out")
    assert (status, message in error, list(tmp_path.iterdir())) == (2, True, []), error


def test_a_sweep_from_python_may_vary_which_losses_there_are(tmp_path):
    grid = {"losses": [{}, {"auxiliary": {}}], "ppo.clip": np.array([0.5])}
    plan = read_sweep(
        {"config": "toy/matrix", "seeds": 1, "set": {"ppo.aux_coef": 0}, "grid": grid}
    )
    plan.require_true_labels(tmp_path)
    configs = [run.config for run in planned_runs(plan.arms, tmp_path)]
    assert [(list(c.losses), c.ppo.clip) for c in configs] == [([], 0.5), (["auxiliary"], 0.5)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("$levers", "$matrix", "unknown earlier arm 'matrix'"),
        ("seeds: [1]", "seeds: [7]", "guest needs seed 7 of levers"),
        ("    guest:", "    ../guest:", "an arm's name"),
        ("levers.steps", "lever.steps", "did you mean 'levers'"),
        (", confirmed: false", "", "confirmed: a value is required"),
    ],
)
def test_a_bad_study_is_refused(written, old, new, message):
    with pytest.raises(InputError, match=message):
        read_study(str(written(STUDY.replace(old, new))))


def test_a_game_is_labelled_with_what_departs_from_its_preset(written, tmp_path):
    text = "config: hanabi-small/mappo\nseeds: 1\nset: {rules: {colors: 5, hand_size: 2}}"
    [arm] = read_sweep(written(text)).arms
    [run] = planned_runs([arm], tmp_path)
    assert arm.game_label(run.config) == "hanabi, small, colors=5"
