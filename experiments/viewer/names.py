"""Players' names. In a record, those who share one have their seat after it, as in `hgroup 2`."""

from collections.abc import Sequence


def numbered(names: Sequence[str]) -> list[str]:
    return [f"{name} {seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def unnumbered(names: Sequence[str]) -> list[str]:
    bare = [name.removesuffix(f" {seat}") for seat, name in enumerate(names)]
    return [own if bare.count(own) > 1 else name for own, name in zip(bare, names, strict=True)]


def shown_names(names: Sequence[str], you: int | None = None) -> tuple[list[str], list[str]]:
    """Each seat's name in a sentence, and in full. A bare number would read like a rank."""
    bare, short, full = unnumbered(names), [], []
    for seat, name in enumerate(bare):
        is_shared = bare.count(name) > 1
        short.append(f"Seat {seat}" if is_shared else name)
        full.append(f"{name} (seat {seat})" if is_shared else name)
    if you is not None:
        short[you] = full[you] = "You"
    return short, full
