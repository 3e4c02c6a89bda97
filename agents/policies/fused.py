"""Layers in torch that make one pass over memory beside each matrix product.

On a CPU, torch's separate bias, ReLU and their gradients take as long as the products of networks
this small. The fused ones have first derivatives only. Other devices get torch's own operations.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import Function, once_differentiable
from torch.nn import functional

from agents.policies import kernels
from game_core.types import Array

CPU_IS_HOST = True
"""Without it, a CPU takes the path of a GPU, which can then be tested on any machine."""


def on_host(tensor: Tensor) -> bool:
    """Whether our kernels, and Python, can read a tensor without a wait or a break in a graph."""
    return tensor.is_cpu and CPU_IS_HOST and not torch.compiler.is_compiling()


def as_array(tensor: Tensor) -> Array:
    """A CPU tensor's memory, as the kernels take it."""
    tensor = tensor.detach() if tensor.requires_grad else tensor
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def product_dtype(device: torch.device) -> torch.dtype:
    """The type in which matrices are being multiplied."""
    reduced = torch.is_autocast_enabled(device.type)
    return torch.get_autocast_dtype(device.type) if reduced else torch.float32


def linear(
    layer: nn.Linear, *parts: Tensor, relu: bool = False, per_item: Tensor | None = None
) -> Tensor:
    """A layer on parts that are joined along the last axis. `per_item` adds to its bias."""
    if on_host(parts[0]):
        bias = layer.bias if per_item is None else layer.bias + per_item
        if torch.is_grad_enabled():
            return _Linear.apply(layer.weight, bias, relu, *parts)
        return _layer(_joined(parts).contiguous(), layer.weight, bias, relu)
    y = layer(_joined(parts))
    y = y if per_item is None else y + per_item
    return functional.relu(y) if relu else y


def shared_relu(values: Tensor, shared: Tensor) -> Tensor:
    """ReLU of [games, items, width] plus [games, width]."""
    if on_host(values):
        return _SharedRelu.apply(values, shared)
    return functional.relu(values + shared[:, None])


def bag(rows: Tensor, indices: Array) -> Tensor:
    """For each line of `indices`, ReLU of the sum of those rows."""
    return _Bag.apply(rows, indices) if on_host(rows) else _bag(rows.float(), indices)


def _bag(rows: Tensor, indices: Array) -> Tensor:
    wanted = torch.as_tensor(indices.view(np.int32), device=rows.device)
    return functional.embedding_bag(wanted, rows, mode="sum").relu_()


def _joined(parts: Sequence[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(list(parts), dim=-1)


def _layer(x: Tensor, weight: Tensor, bias: Tensor, relu: bool) -> Tensor:
    output = functional.linear(x, weight)
    kernels.add_bias(as_array(output), as_array(bias), relu)
    return output


class _Linear(Function):
    @staticmethod
    def forward(context: Any, weight: Tensor, bias: Tensor, relu: bool, *parts: Tensor) -> Tensor:
        x = _joined(parts).to(product_dtype(weight.device)).contiguous()
        output = _layer(x, weight, bias, relu)
        context.save_for_backward(x, weight, output)
        context.relu, context.shapes = relu, [tensor.shape for tensor in (bias, *parts)]
        return output

    @staticmethod
    @once_differentiable
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, output = context.saved_tensors
        bias_shape, *shapes = context.shapes
        x, gradient = x.flatten(0, -2), torch.empty_like(output).flatten(0, -2)
        arrays = as_array(output), as_array(upstream.contiguous()), as_array(gradient)
        of_bias = kernels.add_bias_backward(*arrays, bias_shape.numel(), context.relu)
        # Part by part, so that each comes out contiguous, and none is made for an observation.
        blocks = weight.split([shape[-1] for shape in shapes], dim=1)
        of_parts = (
            (gradient @ block.to(x.dtype)).view(shape) if needed else None
            for block, shape, needed in zip(
                blocks, shapes, context.needs_input_grad[3:], strict=True
            )
        )
        return gradient.T @ x, torch.from_numpy(of_bias).view(bias_shape), None, *of_parts


class _SharedRelu(Function):
    @staticmethod
    def forward(context: Any, values: Tensor, shared: Tensor) -> Tensor:
        output = values.new_empty(values.shape)
        kernels.shared_relu(*(as_array(x.contiguous()) for x in (values, shared, output)))
        context.save_for_backward(output)
        return output

    @staticmethod
    @once_differentiable
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor, Tensor]:
        (output,) = context.saved_tensors
        games, _, width = output.shape
        gradient, of_shared = torch.empty_like(output), output.new_empty(games, width)
        tensors = output, upstream.contiguous(), gradient, of_shared, torch.empty(width)
        kernels.shared_relu_backward(*map(as_array, tensors))
        return gradient, of_shared


class _Bag(Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, indices: Array) -> Tensor:
        output = _bag(rows.detach().to(product_dtype(rows.device)), indices)
        context.save_for_backward(output)
        context.indices, context.shape = indices, rows.shape
        return output

    @staticmethod
    @once_differentiable
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor, None]:
        (output,) = context.saved_tensors
        gradient = torch.zeros(context.shape)
        tensors = output, upstream.contiguous(), gradient, torch.empty(output.shape[1])
        kernels.bag_backward(context.indices, *map(as_array, tensors))
        return gradient, None
