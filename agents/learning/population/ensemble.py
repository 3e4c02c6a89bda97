"""One function, run on several modules of one kind."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.func import functional_call, vmap
from torch.utils._pytree import tree_map

ModuleT = TypeVar("ModuleT", bound=nn.Module)


def row(tensors: Any, index: int) -> Any:
    """One member's part of some nested tensors whose first axis runs over members."""
    return tree_map(lambda tensor: tensor[index], tensors)


def vectorized(
    module: nn.Module, weights: Mapping[str, Tensor], work: Callable[..., Any], *arguments: Any
) -> Any:
    """`work`, once for each row of its arguments, while `module` has that row of `weights`.

    Every operation serves all rows, so a GPU makes as few launches as for one.
    """
    caller, named = _Caller(module), {f"module.{name}": x for name, x in weights.items()}

    def call(own: dict[str, Tensor], *rows: Any) -> Any:
        return functional_call(caller, own, (work, *rows))

    return vmap(call, randomness="different")(named, *arguments)


class _Caller(nn.Module):
    """`functional_call` can call nothing but a module's `forward`."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, work: Callable[..., Any], *arguments: Any) -> Any:
        return work(*arguments)


class Ensemble(Generic[ModuleT]):
    """Modules that run without gradients: in turn, or if `in_lockstep` all at once."""

    def __init__(self, modules: Sequence[ModuleT], in_lockstep: bool) -> None:
        self.modules, self._in_lockstep = modules, in_lockstep
        self._weights: dict[str, Tensor] = {}

    def refresh(self) -> None:
        """Call it whenever their weights have changed."""
        if self._in_lockstep:
            each = [dict(module.named_parameters()) for module in self.modules]
            self._weights = {name: torch.stack([own[name] for own in each]) for name in each[0]}

    def map(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """`work(module, *arguments)`. Arguments and results have a first axis of modules."""
        if self._in_lockstep:
            first = self.modules[0]
            return vectorized(first, self._weights, lambda *own: work(first, *own), *arguments)
        results = [work(module, *row(arguments, i)) for i, module in enumerate(self.modules)]
        return tree_map(lambda *parts: torch.stack(parts), *results)
