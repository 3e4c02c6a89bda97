"""Sharing out a machine's GPUs among its workers."""

import os

_VISIBLE = "CUDA_VISIBLE_DEVICES"


def visible_gpus() -> list[str]:
    """Those that this process may use, by the names that Slurm or the user gave them."""
    import torch

    count = torch.cuda.device_count()
    if _VISIBLE in os.environ:
        return [name.strip() for name in os.environ[_VISIBLE].split(",")][:count]
    return [str(index) for index in range(count)]


def gpu_environments(workers: int | None) -> list[dict[str, str]]:
    """For each worker, what makes one GPU its `cuda`. By default every GPU gets one worker.

    More workers than GPUs share them in turn. Without any GPU there is one worker, whose job will
    say what is wrong.
    """
    gpus = visible_gpus() or [""]
    return [{_VISIBLE: gpus[worker % len(gpus)]} for worker in range(workers or len(gpus))]
