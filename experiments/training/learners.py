"""From a config's `method` to a learner. This is where torch is first imported."""

from agents.learning.learner import Learner
from agents.learning.runtime.group import ALONE, Peers
from agents.loading import load
from agents.networks.base import Network
from agents.policies import archive
from agents.policies.trained import TrainedPolicy
from experiments.extras import require_extra
from experiments.training.config import Config
from experiments.training.run_folder import CHECKPOINT
from game_core.errors import InputError
from game_core.files import user_path
from game_core.policy import Policy
from game_core.types import Array


def make_learner(config: Config, peers: Peers = ALONE) -> Learner:
    require_extra("train", "torch", "tensorboard")
    from agents.learning.algorithms.cloning import Cloning
    from agents.learning.algorithms.on_policy import Regime
    from agents.learning.algorithms.ppo import PPO
    from agents.learning.algorithms.pqn import QLearning
    from agents.learning.runtime.device import Hardware

    network, hardware = config.make_network(), Hardware.claim(config, peers)
    common = config.optimizer, hardware, config.seed
    if config.method == "clone":
        return Cloning(network, config.clone, *common)

    previous = config.off_belief.previous
    regime = Regime(
        partners=[_load(config, "partners", partner) for partner in config.partners],
        other_play=config.other_play,
        off_belief=config.off_belief,
        previous=_load(config, "off_belief.previous", previous) if previous is not None else None,
    )
    learner = (
        PPO(network, config.ppo, *common, regime)
        if config.method == "ppo"
        else QLearning(network, config.q, *common, regime)
    )
    if config.start_from is not None:
        learner.adopt(*_starting_point(config, config.start_from, network))
    return learner


def _load(config: Config, key: str, agent: str) -> Policy:
    try:
        return load(agent, config.game, **config.rules)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def _starting_point(
    config: Config, agent: str, network: Network
) -> tuple[TrainedPolicy, dict[str, Array]]:
    """The policy, and the arrays of its checkpoint if it has one."""
    policy = _load(config, "start_from", agent)
    if not isinstance(policy, TrainedPolicy):
        raise InputError(f"start_from: {agent} is not a trained network")
    if (policy.encoding, policy.network.config) != (network.encoding, network.config):
        raise InputError(
            f"start_from: {agent} has another network: {policy.network.config} on {policy.encoding}"
        )
    path = user_path(agent)
    path = path / CHECKPOINT if path.is_dir() else path
    return policy, archive.read(path)[1] if path.is_file() else {}
