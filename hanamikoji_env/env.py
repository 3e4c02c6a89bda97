"""The entry points."""

from typing import Any

from game_core.batch import Batch
from hanamikoji_env.game import Hanamikoji


def batch(
    size: int,
    *,
    encoding: str = "counts",
    seed: int | None = 0,
    autoreset: bool = True,
    threads: int = 1,
    first: int = 0,
    **rules: Any,
) -> Batch:
    """`size` matches. See `Batch` for the named arguments, `HanamikojiConfig` for the rules."""
    game = Hanamikoji.create(**rules)
    return Batch(
        game, size, encoding=encoding, seed=seed, autoreset=autoreset, threads=threads, first=first
    )
