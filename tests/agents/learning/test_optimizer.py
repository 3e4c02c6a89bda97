import pytest
import torch

from agents.learning.errors import DivergedError
from agents.learning.runtime.optimizer import Optimizer, orthogonalize
from agents.learning.settings import OptimizerConfig, Schedule


@pytest.mark.parametrize("shape", [(12, 30), (30, 12)])
def test_orthogonalizing_evens_out_the_singular_values(shape):
    generator = torch.Generator().manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=generator), full_matrices=False)
    result = orthogonalize(left * torch.logspace(0, -2, 12) @ right)
    core = left.T @ result @ right.T
    assert 0.41 < core.diag().min() <= core.diag().max() < 1.59
    torch.testing.assert_close(core, core.diag().diag(), atol=1e-3, rtol=0)


def test_a_loss_that_is_no_number_leaves_the_weights_alone():
    layer = torch.nn.Linear(3, 3)
    before = layer.weight.clone()
    optimizer = Optimizer(layer, [layer.weight], OptimizerConfig(), torch.float32)
    with pytest.raises(DivergedError, match="the loss is nan"):
        optimizer.step(layer(torch.full((3,), torch.nan)).sum(), progress=0)
    assert torch.equal(layer.weight, before)


def test_a_schedule_holds_still_outside_its_stretch():
    schedule = Schedule(start=1, end=3, after=0.25, until=0.75)
    assert [schedule.at(progress) for progress in (0, 0.25, 0.5, 0.75, 1)] == [1, 1, 2, 3, 3]


def test_a_geometric_schedule_moves_by_equal_factors():
    schedule = Schedule(start=8, end=1, until=0.75, geometric=True)
    assert [schedule.at(quarter / 4) for quarter in range(5)] == pytest.approx([8, 4, 2, 1, 1])
    with pytest.raises(ValueError, match="neither start nor end at 0"):
        Schedule(start=1, end=0, geometric=True)


def test_padding_does_not_disturb_a_batch_of_matrices():
    small, batch = (
        torch.randn(3, 5, generator=torch.Generator().manual_seed(0)),
        torch.ones(2, 8, 8),
    )
    batch[0] = torch.nn.functional.pad(small, (0, 3, 0, 5))
    torch.testing.assert_close(orthogonalize(batch)[0, :3, :5], orthogonalize(small))


def test_a_halted_step_changes_nothing():
    layer = torch.nn.Linear(3, 3)
    optimizer = Optimizer(layer, [layer.weight], OptimizerConfig(), torch.float32)
    optimizer.step(layer(torch.ones(3)).sum(), progress=0)
    before = optimizer.state()
    optimizer.halted.fill_(1)
    optimizer.step(layer(torch.ones(3)).square().sum(), progress=0)
    torch.testing.assert_close(optimizer.state(), before, rtol=0, atol=0)


@pytest.mark.parametrize("geometric", [False, True])
def test_a_schedule_of_a_tensor_is_that_of_its_number(geometric):
    schedule = Schedule(start=8, end=1, after=0.2, until=0.7, geometric=geometric)
    for progress in 0.0, 0.3, 0.9:
        assert schedule.at(torch.tensor(progress)).item() == pytest.approx(schedule.at(progress))


def test_a_dead_unit_s_momentum_never_becomes_subnormal():
    layer = torch.nn.Linear(3, 3)
    optimizer = Optimizer(layer, [layer.weight], OptimizerConfig(), torch.float32)
    optimizer.step(layer(torch.ones(3)).sum(), progress=0)
    for _ in range(700):
        optimizer.step(layer(torch.ones(3))[0], progress=0)
    alive, *dead = optimizer.state()["muon.weight"]
    assert (alive.all(), [row.any() for row in dead]) == (True, [False, False])
