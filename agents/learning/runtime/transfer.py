"""Moving data to a GPU in one copy, for which nothing waits."""

from collections.abc import Sequence

import torch
from torch import Tensor

_ALIGNMENT = 16  # Bytes.


def upload(tensors: Sequence[Tensor], device: torch.device) -> list[Tensor]:
    """Some CPU tensors on `device`. On a CPU, they are the same ones."""
    return list(tensors) if device.type == "cpu" else in_one_copy(tensors, device)


def in_one_copy(tensors: Sequence[Tensor], device: torch.device) -> list[Tensor]:
    rooms = [-(-tensor.nbytes // _ALIGNMENT) * _ALIGNMENT for tensor in tensors]

    def views(buffer: Tensor) -> list[Tensor]:
        return [
            room[: like.nbytes].view(like.dtype).view(like.shape)
            for room, like in zip(buffer.split(rooms), tensors, strict=True)
        ]

    # Torch keeps pinned memory for reuse, but not before the copy from it has ended.
    staging = torch.empty(sum(rooms), dtype=torch.uint8, pin_memory=device.type == "cuda")
    for view, tensor in zip(views(staging), tensors, strict=True):
        view.copy_(tensor)
    return views(staging.to(device, non_blocking=device.type == "cuda"))
