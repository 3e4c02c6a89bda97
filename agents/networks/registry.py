"""The networks that have names, and the `network` section of a config."""

from collections.abc import Mapping
from typing import Any, Self

from game_core.layout import Layout
from game_core.registry import Entry, Registry
from game_core.settings import Settings

NETWORKS: Registry[Any] = Registry("network", ("spec",), reserved_options=("kind", "sad"))

# Format 1 spelt these out for every kind, also for those that lack them.
_SWITCHED_OFF = {"layer_norm": False, "memory": "none"}


class NetworkConfig(Settings, extra="allow"):
    """A kind of network. All other keys are that kind's options.

    Attributes:
        sad: Whether its observation has the extra input of the Simplified Action Decoder.
    """

    kind: str = "mlp"
    sad: bool = False

    @property
    def entry(self) -> Entry[Any]:
        return NETWORKS.entry(self.kind, "network.kind")

    @property
    def options(self) -> Mapping[str, Any]:
        return self.model_extra or {}

    def of_format_1(self, layout: Layout) -> Self:
        """What it meant in format 1, whose `mlp` left out the blocks that are for a hint head.

        Later files spell that option out, so this leaves theirs as it is.
        """
        if self.entry.name == "mlp" and any(block.head_only for block in layout.blocks.values()):
            return self.parse({"head_only_inputs": False} | dict(self))
        return self

    def resolved(self) -> Self:
        """With the options checked, and all spelt out."""
        entry = self.entry
        lacked = _SWITCHED_OFF.keys() - entry.options.model_fields.keys()
        given = {
            key: value
            for key, value in self.options.items()
            if key not in lacked or str(value).lower() != str(_SWITCHED_OFF[key]).lower()
        }
        return type(self)(kind=entry.name, sad=self.sad, **entry.resolve(given, "network"))
