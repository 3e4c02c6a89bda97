"""A registered network, fitted to a game and an encoding."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from agents.networks.base import PortableNetwork, Spec
from agents.networks.registry import NetworkConfig
from game_core.errors import InputError
from game_core.game import GAMES, Game
from game_core.layout import LAST_MOVE, Layout
from game_core.registry import Entry, blame
from game_core.types import Ints


@dataclass(frozen=True, eq=False)
class Architecture(Spec):
    """A network without weights. Its `layout` includes the extra input of `config.sad`.

    Attributes:
        body: What the registered factory made: a `PortableNetwork`, or else a `torch.nn.Module`
            behind a `ModuleNetwork`.
    """

    config: NetworkConfig
    body: Any

    @property
    def is_portable(self) -> bool:
        return isinstance(self.body, PortableNetwork)

    @property
    def features(self) -> int:
        return self.body.features

    @property
    def state_size(self) -> int:
        return self.body.state_size

    @property
    def columns(self) -> Sequence[Ints]:
        """The entries of `layout` in each of the body's inputs."""
        return self.body.columns

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        return self.body.weight_shapes()

    def parts(self) -> Iterator[tuple[Entry[Any], Mapping[str, Any]]]:
        """What it needs of all that is registered, each with its options."""
        if self.game.name in GAMES:
            yield GAMES.entry(self.game.name), self.game.config.model_dump(mode="json")
        encoding, options = self.game.encoding_entry(self.encoding)
        if encoding:
            yield encoding, options
        yield self.config.entry, self.config.options

    def sources(self) -> list[Ints]:
        """Its `columns` in the encoding alone: outside training, every move is a greedy one."""
        plain = self.game.layout(self.encoding)
        sources = np.r_[np.arange(plain.size), plain.within(*LAST_MOVE)]
        return [sources[columns] for columns in self.columns]


def make_network(game: Game, encoding: str, config: NetworkConfig) -> Architecture:
    config, layout = config.resolved(), game.layout(encoding)
    spec = Spec(game, encoding, _with_greedy_move(layout, encoding) if config.sad else layout)
    entry = config.entry
    entry.require_game(game.name)
    with blame(entry):
        if isinstance(entry.factory, type) and issubclass(entry.factory, PortableNetwork):
            body: Any = entry.build(spec, options=config.options)
        else:
            from agents.networks.module import ModuleNetwork  # It needs torch.

            body = ModuleNetwork(entry, spec, config.options)
    return Architecture(game, encoding, spec.layout, config, body)


def _with_greedy_move(layout: Layout, encoding: str) -> Layout:
    copies = [
        replace(block, name=f"greedy_{name}")
        for name, block in layout.blocks.items()
        if block.scope in LAST_MOVE
    ]
    if not copies:
        raise InputError(f"network.sad: the {encoding} encoding has no blocks for the last move")
    return layout.extended(*copies)
