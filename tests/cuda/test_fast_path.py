"""A GPU's path through training, forced on the CPU."""

import functools

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.testing import assert_close

import hanalab
from agents.learning.runtime import graphs
from agents.learning.runtime.device import Hardware
from agents.learning.settings import HardwareConfig, Schedule
from agents.policies import fused
from experiments.analysis.evaluate import evaluate
from experiments.training.gpu_evaluation import evaluate_on
from game_core.errors import IllegalMoveError
from game_core.streams import Purpose
from hanalab.learning import PPO, Method
from tests.cuda import runs
from tests.cuda.launches import PretendedGpu
from tests.cuda.runs import FAST, algorithm_for

_IN_LOCKSTEP = "population", "members by pqn", "members by qpg", "episodes"


@pytest.fixture(autouse=True, scope="module")
def _registered():
    runs.register()


@pytest.fixture
def pretend(monkeypatch):
    """Call it to have the CPU treated as a GPU. It returns the list of what has been captured."""
    captured = []

    def capture(work, inputs):
        captured.append(work)
        result, replays = work(*inputs), iter([lambda: None])  # That call is the first replay.
        return lambda: next(replays, lambda: work(*inputs))(), result

    def start():
        monkeypatch.setattr(fused, "CPU_IS_HOST", False)
        monkeypatch.setattr(Hardware, "kernels", PretendedGpu())
        monkeypatch.setattr(Hardware, "view", lambda _, x: torch.from_numpy(getattr(x, "array", x)))
        monkeypatch.setattr(graphs, "capture", capture)
        return captured

    return start


class NoNumpy(TorchFunctionMode):
    """These reads of a CPU tensor never reach the dispatcher."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        assert func.__name__ not in ("numpy", "tolist", "__array__"), "a host read"
        return func(*args, **kwargs or {})


def require_fixed_update(changes):
    algorithm, traces = algorithm_for(changes | {"cuda_graphs": False}), []
    assert algorithm.slow_path is None
    algorithm.update(0)
    for progress in 0.3, 0.7:
        with graphs.Trace() as trace, NoNumpy():
            algorithm.learn(progress)
        assert trace.waits == [], "a host read"
        setting, *rest = trace.operations
        assert setting[:3] == (torch.ops.aten.fill_.Scalar, ((), torch.float32), progress)
        assert not any(torch.float64 in x for op in rest for x in op if isinstance(x, tuple))
        traces.append(rest)
    assert len(traces[0]) > 500
    assert traces[0] == traces[1], "the updates differ"


@pytest.mark.parametrize("name", FAST)
def test_every_update_is_the_same_operations_and_reads_nothing(name, pretend):
    pretend()
    require_fixed_update(FAST[name])


def test_that_check_finds_a_schedule_that_is_a_float(pretend, monkeypatch):
    pretend()
    at, moments = Schedule.at, iter(np.linspace(0, 1, 1000))
    monkeypatch.setattr(Schedule, "at", lambda schedule, _: at(schedule, float(next(moments))))
    with pytest.raises(AssertionError, match="the updates differ"):
        require_fixed_update(FAST["ppo"])


def test_that_check_finds_a_mask_that_is_an_index(pretend, monkeypatch):
    pretend()
    monkeypatch.setattr("hanalab.learning.RolloutMinibatch.mean", lambda b, x: x[b.own].mean())
    with pytest.raises(AssertionError, match="a host read"):
        require_fixed_update(FAST["ppo"])


@pytest.mark.parametrize("name", ["ppo", "partners", "pqn", "hanamikoji", *_IN_LOCKSTEP])
def test_it_makes_the_update_that_the_cpu_makes(name, pretend):
    def updated():
        # A larger epsilon keeps Adam from magnifying the rounding of a gradient that is 0.
        algorithm = algorithm_for(FAST[name] | {"precision": "float32", "optimizer.epsilon": 1e-3})
        return algorithm.update(0.5), algorithm.state()

    metrics, state = updated()
    pretend()
    own_metrics, own_state = updated()
    assert own_metrics == pytest.approx(
        {key: x for key, x in metrics.items() if "speed" not in key}, rel=1e-3, abs=1e-5
    )
    assert own_state.keys() == state.keys()
    for key, array in state.items():
        assert_close(own_state[key], array, atol=2e-4, rtol=1e-3, msg=key)


@pytest.mark.parametrize("name", ["partners", "pqn", "members with memory", "episodes"])
def test_it_resumes_exactly(name, pretend):
    pretend()
    whole, resumed = algorithm_for(FAST[name]), algorithm_for(FAST[name])
    whole.update(0)
    resumed.restore(whole.state())
    resumed.steps = whole.steps
    assert whole.update(0.5) == resumed.update(0.5)
    np.testing.assert_equal(resumed.state(), whole.state())


def test_work_that_repeats_is_captured_once_for_each_shape(pretend, caplog):
    captured, algorithm = pretend(), algorithm_for(FAST["plug-ins"])
    plain = algorithm_for(FAST["plug-ins"] | {"cuda_graphs": False})
    for update in range(6):
        assert algorithm.update(update / 6) == plain.update(update / 6)
    np.testing.assert_equal(algorithm.state(), plain.state())
    assert len(captured) == 3  # The rollout, a full minibatch, and the last one.
    assert (algorithm.slow_path, caplog.text) == (None, "")


@pytest.mark.filterwarnings("error:There is a performance drop")
@pytest.mark.parametrize("name", _IN_LOCKSTEP[:3])
def test_eight_members_make_few_more_launches_than_one(name, pretend):
    def launches(size):
        changes = {"population.size": size, "cuda_graphs": False} | (
            {"methods": {}} if size == 1 else {}
        )
        algorithm = algorithm_for(FAST[name] | changes)
        algorithm.update(0)
        with graphs.Trace() as trace:
            algorithm.learn(0.5)
        return sum(not operation[0].is_view for operation in trace.operations)

    pretend()
    assert launches(8) < 2 * launches(1)


@pytest.mark.parametrize("changes", [{}, {"ppo.target_kl": 1e-4}], ids=["in lockstep", "in turn"])
def test_a_population_makes_the_same_updates_with_graphs(changes, pretend):
    captured, algorithm = pretend(), algorithm_for(FAST["population"] | changes)
    plain = algorithm_for(FAST["population"] | changes | {"cuda_graphs": False})
    for update in range(6):
        assert algorithm.update(update / 6) == plain.update(update / 6)
    np.testing.assert_equal(algorithm.state(), plain.state())
    assert len(captured) == (1 + 3 * 3 if changes else 3)
    assert algorithm.slow_path == ("the members take turns, for target_kl" if changes else None)


def reads_progress(batch):
    return float(batch.progress) * batch.entropy.mean()


def claims_too_much(batch):
    return reads_progress(batch)


claims_too_much.capturable = True


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"partners": "piers"}, "the games stay on the host for the partner"),
        ({"rewards": "free"}, "the games stay on the host for the reward 'free'"),
        ({"encoding": "seat", "network": {"kind": "mlp"}}, "for the encoding 'seat'"),
        ({"off_belief.level": 1, "ppo.privileged_critic": False}, "on the host for OffBelief"),
        ({"losses": "reads_progress"}, "`capturable = True` on the loss 'reads_progress'"),
        ({"losses": "claims_too_much"}, "_local_scalar_dense.default waits for the GPU"),
        ({"network": {"kind": "recurrent", "counts_calls": True}}, "Python numbers change"),
    ],
)
def test_nothing_is_captured_that_is_not_known_to_be_safe(changes, reason, pretend):
    for loss in reads_progress, claims_too_much:
        hanalab.register.loss(loss.__name__)(loss)
    hanalab.register.reward("free")(lambda before, after, action: 0 * action)
    hanalab.register.encoding("seat")(lambda views, game: views["seat"][:, None])
    captured, algorithm = pretend(), algorithm_for(FAST["ppo"] | changes)
    for update in range(6):
        algorithm.update(update / 6)
    assert reason in algorithm.slow_path
    assert "_step" not in [work.__name__ for work in captured]


def test_a_subclass_does_not_inherit_the_claim(pretend):
    pretend()
    hanalab.register.algorithm("mine")(type("Mine", (PPO,), {}))
    algorithm = algorithm_for({"algorithm": "mine", "mine.num_envs": 8})
    assert (
        algorithm.slow_path == "no CUDA graphs without `capturable = True` on the algorithm 'mine'"
    )


def test_an_illegal_move_is_reported_and_never_made(pretend):
    @hanalab.register.method("stubborn")
    class Stubborn(Method):
        def __init__(self, spec):
            pass

        def to_game(self, actions, movers):
            return actions + 1000

    pretend()
    algorithm = algorithm_for(FAST["ppo"] | {"methods": "stubborn"})
    with pytest.raises(IllegalMoveError, match="chosen a move that is illegal"):
        algorithm.update(0)
    algorithm.restore(algorithm.state())  # It checks that the rules can reach the games.


@pytest.mark.parametrize(
    "names",
    [["pretrained/hanabi-partner-2p", "pretrained/hanabi-2p-v2"], ["pretrained/hanamikoji"] * 2],
)
def test_an_evaluation_gives_the_scores_of_the_cpu(names, pretend):
    team = [hanalab.load(name) for name in names]
    expected = evaluate(team, 40, 3, purpose=Purpose.SELECTION)
    pretend()
    hardware = Hardware.claim(HardwareConfig(threads=1))
    assert evaluate_on(hardware, team, 40, 3, purpose=Purpose.SELECTION) == pytest.approx(expected)
    assert hardware.kernels.launches


def test_a_model_compiles_whole_and_learns_the_same(monkeypatch):
    compile_model = torch.nn.Module.compile
    traced = functools.partialmethod(compile_model, backend="eager", fullgraph=True)
    monkeypatch.setattr(torch.nn.Module, "compile", traced)
    changes = FAST["ppo"] | {"precision": "float32", "ppo.subsample": 1, "ppo.minibatch": 96}
    plain, compiled = (algorithm_for(changes | {"compile": x}).update(0) for x in (False, True))
    assert compiled["learning/value_error"] == pytest.approx(plain["learning/value_error"], 1e-3)
