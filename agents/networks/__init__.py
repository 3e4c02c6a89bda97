"""The architectures, by the names that configs and checkpoints use."""

from agents.networks.base import Network, NetworkConfig
from agents.networks.hanabi.color_blind import ColorBlind
from agents.networks.hanabi.per_card import PerCard
from agents.networks.hanamikoji.per_geisha import PerGeisha
from agents.networks.lookup import LookupTable
from agents.networks.mlp import Mlp
from agents.networks.per_color import PerColor
from game_core.errors import unknown
from game_core.game import Game

NETWORKS: dict[str, type[Network]] = {
    "mlp": Mlp,
    "color_blind": ColorBlind,
    "per_card": PerCard,
    "per_color": PerColor,
    "per_geisha": PerGeisha,
    "table": LookupTable,
}


def make_network(game: Game, encoding: str, config: NetworkConfig) -> Network:
    if config.kind.lower() not in NETWORKS:
        raise unknown("network.kind", config.kind, NETWORKS)
    return NETWORKS[config.kind.lower()](game, encoding, config)
