"""CUDA graphs, which replay thousands of small kernels in one launch.

A graph repeats the operations that it captured, with the Python numbers that they had then. So work
is captured only once it has been seen to be the same from call to call.
"""

import functools
import gc
import inspect
import logging
from collections import Counter
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

_log = logging.getLogger(__name__)
_aten = torch.ops.aten
_INDEXING = _aten.index, _aten.index_put, _aten.index_put_, _aten._index_put_impl_
_DEPENDS_ON_DATA = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
# The first call allocates and compiles, and so may the one after those that are traced.
_TRACED, _CAPTURED = (1, 2), 4


def declares(part: object, trait: str) -> bool:
    """Whether a class or function itself claims a trait, which a subclass may no longer have."""
    part = part.func if isinstance(part, functools.partial) else part
    return vars(part if inspect.isfunction(part) else type(part)).get(trait, False)


def warn_of_slow_path(reason: str) -> None:
    _log.warning("off the GPU's fast path: %s", reason)


class Trace(TorchDispatchMode):
    """Notes torch's operations, with their shapes and Python numbers.

    Attributes:
        waits: Those among them that move data between a GPU and the host.
    """

    def __init__(self) -> None:
        super().__init__()
        self.operations: list[tuple[Any, ...]] = []
        self.waits: list[str] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result, leaves = func(*args, **kwargs or {}), tree_leaves((args, kwargs))
        tensors = [x for x in (*leaves, result) if isinstance(x, Tensor)]
        if func.overloadpacket in _INDEXING:
            waits = any(x is not None and x.dtype == torch.bool for x in args[1])
        elif func.overloadpacket in (_aten._to_copy, _aten.copy_):
            waits = len({x.device for x in tensors}) > 1
        elif func.overloadpacket == _aten.lift_fresh:  # A tensor that is made of Python's data.
            waits = bool(result.dim()) or not result.is_cpu
            leaves = [] if waits else [result.item()]
        else:
            waits = bool(_DEPENDS_ON_DATA.intersection(func.tags))
        if waits:
            self.waits.append(str(func))
        self.operations.append((func, *map(_described, leaves)))
        return result


def _described(argument: Any) -> object:
    if isinstance(argument, Tensor):
        return tuple(argument.shape), argument.dtype
    return argument if isinstance(argument, int | float | str | torch.dtype) else type(argument)


class Graphed:
    """Calls `work`, and after a few calls replays it as a graph, one for each form of arguments.

    All calls count, so a run makes the same updates with graphs as without. Whatever `work` reads
    or writes, but for its arguments, must stay in place.

    Args:
        module: Its Python attributes must not change either.
        refuse: Hears why, if `work` turns out unfit for a graph. It then goes on without one.
    """

    def __init__(
        self, work: Callable[..., Any], module: nn.Module, refuse: Callable[[str], None]
    ) -> None:
        self._work, self._module, self._refuse = work, module, refuse
        self._calls: Counter[object] = Counter()
        self._seen: dict[object, object] = {}
        self._graphs: dict[object, tuple[Any, list[Any], Any]] = {}
        self._is_fit = True

    def __call__(self, *arguments: Any) -> Any:
        form = tuple(map(_described, arguments))
        calls, self._calls[form] = self._calls[form], self._calls[form] + 1
        if self._is_fit and calls in _TRACED:
            return self._traced(form, arguments)
        if not self._is_fit or calls < _CAPTURED:
            return self._work(*arguments)
        if form not in self._graphs:
            inputs = [x.clone() if isinstance(x, Tensor) else x for x in arguments]
            self._graphs[form] = *capture(self._work, inputs), inputs
        replay, result, inputs = self._graphs[form]
        for place, argument in zip(inputs, arguments, strict=True):
            if isinstance(place, Tensor):
                place.copy_(argument)
        replay()
        return result

    def _traced(self, form: object, arguments: tuple[Any, ...]) -> Any:
        with Trace() as trace:
            result = self._work(*arguments)
        attributes = (x for part in self._module.modules() for x in vars(part).values())
        numbers = [x for x in attributes if isinstance(x, int | float) and not isinstance(x, bool)]
        if trace.waits:
            self._is_fit = False
            self._refuse(f"{trace.waits[0]} waits for the GPU")
        elif self._seen.setdefault(form, seen := (trace.operations, numbers)) != seen:
            self._is_fit = False
            self._refuse("a plug-in's shapes or Python numbers change from call to call")
        return result


def capture(work: Callable[..., Any], inputs: list[Any]) -> tuple[Callable[[], None], Any]:
    """A function that replays `work(*inputs)`, and the result that each replay rewrites."""
    gc.collect()  # An earlier run's graph must not be freed in the midst of a capture.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        result = work(*inputs)
    return graph.replay, result
