"""The entry points."""

from typing import Any

from game_core.batch import Batch
from hanabi_env.game import Hanabi


def batch(
    size: int,
    *,
    encoding: str = "canonical",
    seed: int | None = 0,
    autoreset: bool = True,
    threads: int = 1,
    first: int = 0,
    **rules: Any,
) -> Batch:
    """`size` games of Hanabi. See `Batch` for the named arguments, `HanabiConfig` for the rules."""
    return Batch(
        Hanabi.create(**rules),
        size,
        encoding=encoding,
        seed=seed,
        autoreset=autoreset,
        threads=threads,
        first=first,
    )
