"""A plug-in's `torch.nn.Module` as a network."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agents.networks.base import Spec
from game_core.errors import InputError
from game_core.registry import Entry

_TRIAL_ROWS = 3


class ModuleNetwork:
    """Makes the module, and has tried one out, so that a wrong shape is found before any work.

    Attributes:
        state_size: That of a recurrent module's own state, with its logits and features after it.
            One call makes all three, and only the mover's outputs are needed, later.
    """

    def __init__(self, entry: Entry[Any], spec: Spec, options: Mapping[str, Any]) -> None:
        self._entry, self._spec, self._options = entry, spec, options
        self.columns = [np.arange(spec.observation_size)]
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            module = entry.build(spec, options=options)
            if not isinstance(module, nn.Module):
                raise InputError(f"{entry} must be a torch.nn.Module, not {module!r:.60}")
            self.features = self._size(module, "features", "the width of its features", 1)
            self.own_state_size = 0
            if hasattr(module, "state_size"):
                self.own_state_size = self._size(module, "state_size", "that of its state", 0)
            self._check_outputs(self._try_out(module))
        outputs = spec.action_count + self.features
        self.state_size = self.own_state_size and self.own_state_size + outputs
        self._shapes = {name: tuple(tensor.shape) for name, tensor in module.state_dict().items()}

    def new_module(self) -> nn.Module:
        """With weights drawn from torch's global generator."""
        module = self._entry.build(self._spec, options=self._options)
        with torch.no_grad():
            self._try_out(module)  # Lazy layers make their weights on the first call.
        return module.train()

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        return self._shapes

    def _size(self, module: nn.Module, name: str, meaning: str, least: int) -> int:
        size = getattr(module, name, None)
        if not isinstance(size, Integral) or int(size) < least:
            found = f", not {size!r:.60}" if hasattr(module, name) else ""
            raise InputError(f"{self._entry} must set self.{name} to an integer, {meaning}{found}")
        return int(size)

    def _try_out(self, module: nn.Module) -> object:
        state = [torch.zeros(_TRIAL_ROWS, self.own_state_size)] if self.own_state_size else []
        return module.eval()(torch.zeros(_TRIAL_ROWS, self._spec.observation_size), *state)

    def _check_outputs(self, outputs: object) -> None:
        widths = {"logits": self._spec.action_count, "features": self.features}
        if self.own_state_size:
            widths["state"] = self.own_state_size
        if not isinstance(outputs, tuple | list) or len(outputs) != len(widths):
            raise InputError(f"forward of {self._entry} must return ({', '.join(widths)})")
        for (name, width), output in zip(widths.items(), outputs, strict=True):
            shape = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
            if shape != (_TRIAL_ROWS, width):
                raise InputError(
                    f"for {_TRIAL_ROWS} observations, the {name} of {self._entry} must have shape "
                    f"{(_TRIAL_ROWS, width)}, not {shape}"
                )
