"""The architectures, by the names that configs and checkpoints use."""

from agents.networks.architecture import Architecture, make_network
from agents.networks.hanabi.color_blind import ColorBlind
from agents.networks.hanabi.per_card import PerCard
from agents.networks.hanabi.public_lstm import PublicLstm
from agents.networks.hanamikoji.afterstates import Afterstates
from agents.networks.hanamikoji.per_geisha import PerGeisha
from agents.networks.lookup import LookupTable
from agents.networks.lstm import StackedLstm
from agents.networks.mlp import Mlp
from agents.networks.per_color import PerColor
from agents.networks.registry import NETWORKS, NetworkConfig

__all__ = ["NETWORKS", "Architecture", "NetworkConfig", "make_network"]

NETWORKS.register("mlp")(Mlp)
NETWORKS.register("afterstates")(Afterstates)
NETWORKS.register("color_blind")(ColorBlind)
NETWORKS.register("lstm")(StackedLstm)
NETWORKS.register("per_card")(PerCard)
NETWORKS.register("per_color")(PerColor)
NETWORKS.register("per_geisha")(PerGeisha)
NETWORKS.register("public_lstm")(PublicLstm)
NETWORKS.register("table")(LookupTable)
