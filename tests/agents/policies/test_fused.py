"""The fused operations against torch's own, in values and gradients."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from agents.learning import categorical
from agents.policies import fused
from agents.policies.inputs import Gather

PRECISIONS = pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])


def random(*shape, dtype=torch.float32):
    return torch.randn(shape).to(dtype).requires_grad_()


def assert_same_function(ours, theirs, arguments, dtype):
    upstream = torch.randn_like(theirs)
    ours, theirs = ((y, *torch.autograd.grad(y, arguments, upstream)) for y in (ours, theirs))
    for got, wanted in zip(ours, theirs, strict=True):
        tolerance = 1e-5 if dtype == torch.float32 else 0.02
        assert (got - wanted).norm() <= tolerance * wanted.norm()


@pytest.fixture(autouse=True)
def seeded():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        yield


@PRECISIONS
@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize(("games", "width"), [(1, 5), (24, 32), (7, 600)])
def test_a_layer_on_parts_with_a_bias_for_each_item(dtype, relu, games, width):
    layer, per_item = nn.Linear(9, width), random(3, width)
    parts = random(games, 3, 4, dtype=dtype), random(games, 3, 5, dtype=dtype)
    with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
        ours = fused.linear(layer, *parts, relu=relu, per_item=per_item)
    theirs = layer(torch.cat(parts, -1).float()) + per_item
    if relu:  # Rounding may move a value across the kink.
        assert_close(ours.float(), theirs.relu(), atol=0.03, rtol=0.01)
        theirs = theirs * (ours > 0)
    assert ours.dtype == dtype
    assert_same_function(ours.float(), theirs, [*layer.parameters(), per_item, *parts], dtype)


@PRECISIONS
def test_relu_after_a_term_that_all_items_share(dtype):
    values, shared = random(6, 3, 40, dtype=dtype), random(6, 40, dtype=dtype)
    ours, theirs = fused.shared_relu(values, shared), (values + shared[:, None]).relu()
    assert_same_function(ours, theirs, [values, shared], dtype)


def test_relu_passes_on_what_is_not_a_number():
    x = torch.full((2, 1, 3), torch.nan)
    assert fused.linear(nn.Linear(3, 4), x, relu=True).isnan().all()
    assert fused.shared_relu(x, torch.zeros(2, 3)).isnan().all()


@PRECISIONS
def test_the_softmax_over_legal_actions(dtype):
    logits, masks = 5 * random(50, 37, dtype=dtype), torch.rand(50, 37) < 0.3
    actions = torch.randint(37, (50,))
    masks[0] = False  # With a single legal action.
    masks[range(50), actions] = True
    policy = torch.distributions.Categorical(logits=categorical.masked(logits, masks))
    assert_close(categorical.probabilities(logits, masks), policy.probs)
    ours = torch.stack(categorical.log_probability_and_entropy(logits, masks, actions))
    theirs = torch.stack([policy.log_prob(actions), policy.entropy()])
    assert_same_function(ours, theirs, [logits], dtype)


def test_a_finished_game_still_has_probabilities():
    none = torch.zeros(1, 4, dtype=torch.bool)
    assert categorical.probabilities(torch.zeros(1, 4), none).tolist() == [[0.25] * 4]


@PRECISIONS
def test_gathering_columns_rounds_as_torch_does(dtype):
    observations, columns = torch.randn(5, 2, 90), np.r_[7, 3, 3, 10:80, 0].reshape(2, 37)
    observations[0, 0, 10:12] = torch.tensor([1 + 2**-8, 1 + 3 * 2**-8])  # Ties, in bfloat16.
    out = torch.empty(5, 2, 2, 37, dtype=dtype)
    Gather([columns]).into([fused.as_array(out)], observations.numpy())
    assert torch.equal(out, observations[..., columns].to(dtype))
