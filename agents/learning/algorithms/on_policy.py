"""The loop that PPO and PQN share: collect a rollout, then learn from it."""

import math
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from agents.learning.algorithm import Algorithm
from agents.learning.minibatch import RolloutMinibatch
from agents.learning.model import ActorCritic, Model
from agents.learning.returns import gae
from agents.learning.rollout.buffer import Rollout, Rows, keep
from agents.learning.rollout.collector import Collector, GameMetrics
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.host import host_code
from agents.learning.rollout.method import Method
from agents.learning.runtime.graphs import Graphed, declares, warn_of_slow_path
from agents.learning.settings import Progress, RolloutConfig
from agents.learning.spec import TrainingSpec
from agents.policies.critic import Critic
from agents.policies.fused import on_host
from agents.policies.trained import TrainedPolicy
from game_core.errors import InputError
from game_core.types import Array

ConfigT = TypeVar("ConfigT", bound=RolloutConfig)

Collect = Callable[[Progress], tuple[Rollout, GameMetrics]]


class OnPolicy(Algorithm[Model], Generic[ConfigT]):
    """One network for all seats, which learns from its own games.

    A subclass supplies its `loss`. By default it has an actor-critic, and GAE's targets.

    Attributes:
        config: Its options: a `RolloutConfig`, or a subclass with more of them.
        reads_observation: Whether `loss` reads `batch.observation`. A rollout is spared a copy of
            the observations if the algorithm and each of the config's losses say that they do not.
        capturable: Whether a CUDA graph may replay its updates. A subclass does not inherit it.
        vmappable: Likewise, whether `torch.vmap` may run it for a whole population at once.
    """

    supports = frozenset({"partners", "rewards", "methods", "episode"})
    reads_observation = True

    def __init__(self, spec: TrainingSpec, config: ConfigT) -> None:
        self.spec, self.config, group = spec, config, spec.hardware.group
        self._require_memory(observers=1)
        self._games_each = group.share(config.num_envs, f"{spec.name}.num_envs")
        self.minibatch_size = group.share(config.minibatch, f"{spec.name}.minibatch")
        model = self.make_model()
        if spec.context_size:
            model.add_context(spec.context_size)
        self._require_memory(model.observers)  # A model can itself be too large to make.
        super().__init__(spec, model)
        if spec.hardware.compile:
            if spec.network.is_portable and spec.network.body.needs_host:
                raise InputError(f"compile: the network {spec.network.config.kind!r} runs numpy")
            self.actor.backend.prepare_for_compiling()
            model.compile(dynamic=False)
        if spec.member is None:  # A population plays the games of all its members.
            games, hooked = self.deal()
            steps, keep_observations = config.num_steps, self.keeps_observations
            self.collector = Collector(games, model, config, hooked, steps, keep_observations)
            self.learn_from(self.collector.collect, games)

    @property
    def keeps_observations(self) -> bool:
        return any(getattr(x, "reads_observation", True) for x in (self, *self.losses.values()))

    def deal(self) -> tuple[TensorGames, TrainingSpec]:
        """This process's games, and the spec with all that follows them. It sets `slow_path`."""
        hooked = [loss for loss in self.losses.values() if isinstance(loss, Method)]
        spec = replace(self.spec, methods=[*self.spec.methods, *hooked])
        parts = ", ".join(dict.fromkeys(host_code(spec)))
        size = self._games_each * len(spec.population.learners)
        games = TensorGames.dealt(spec, size, bool(parts), first=spec.hardware.group.rank * size)
        games.compile_kernels()
        self.slow_path = f"the games stay on the host for {parts}" if parts else self._no_graphs()
        return games, spec

    def learn_from(self, collect: Collect, games: TensorGames) -> None:
        """Take its rollouts, of some of these games, from `collect`."""
        self._next_rollout, self._games, self._kept = collect, games, dict[str, Tensor]()
        self._progress = None if self.slow_path else torch.zeros((), device=games.device)
        if not self.slow_path and self.spec.hardware.cuda_graphs:
            for name in "_collect", "_step":
                setattr(self, name, Graphed(getattr(self, name), self.trained, self._warn))

    def make_model(self) -> Model:
        """The actor, with the algorithm's heads."""
        privileged = not any(method.supplies_returns for method in self.spec.methods)
        return ActorCritic(self.spec.network, self.config.value_scale, privileged)

    def targets(self, rollout: Rollout) -> dict[str, Tensor]:
        """What `loss` needs to know of each move's future, as [time, game] tensors.

        By default: the mover's `advantage`, and the `returns` of all value heads.
        """
        config, values = self.config, rollout.values
        if rollout.returns is None:
            movers, done = rollout.batch.movers, rollout.done
            estimates = gae(rollout.rewards, values, movers, done, config.gamma, config.gae_lambda)
        else:
            estimates = rollout.returns[..., None] - values[:-1]
        return {"advantage": estimates[..., 0], "returns": values[:-1] + estimates}

    def minibatches(
        self, rollout: Rollout, targets: Mapping[str, Tensor], rng: np.random.Generator
    ) -> Iterator[Rows]:
        """Those of one epoch. Every process must make equally many."""
        return rollout.minibatches(self.minibatch_size, rng)

    @abstractmethod
    def loss(self, batch: RolloutMinibatch) -> Tensor:
        """The scalar to minimise. The config's losses are added to it."""

    def learn(self, progress: float) -> None:
        if (share := self.warm_up(progress)) is None:
            return
        self._now: Progress = share if self._progress is None else self._progress.fill_(share)
        start, halted = time.perf_counter(), self.optimizer.halted.zero_()
        self.model.eval()
        self._rollout, self._targets = self._collect()
        self.model.train()
        collected, rng = time.perf_counter(), self.rng()
        for _ in range(self.config.epochs):
            for rows in self.minibatches(self._rollout, self._targets, rng):
                if not (on_host(halted) and halted):
                    self._step(rows.indices, rows.block, rows.games)

        steps = self.config.num_envs * self.config.num_steps
        self.steps += steps
        if on_host(halted):  # A GPU has yet to do the work.
            self.log("speed/acting", steps / (collected - start))
            self.log("speed/learning", steps / (time.perf_counter() - collected))

    def update(self, progress: float) -> dict[str, float]:
        metrics = super().update(progress)
        self._games.require_legal_moves()
        return metrics

    def all_targets(self, rollout: Rollout) -> dict[str, Tensor]:
        """Its own `targets`, and the methods'."""
        return self.targets(rollout) | rollout.targets

    def own_loss(self, batch: RolloutMinibatch) -> Tensor:
        """Its `loss`, on a batch that is drawn uniformly unless that declares otherwise."""
        weighs = declares(type(self).loss, "weighs_importance")
        return self.loss(batch if weighs else batch.unweighted())

    def _collect(self) -> tuple[Rollout, dict[str, Tensor]]:
        with self.spec.hardware.autocast():
            rollout, metrics = self._next_rollout(self._now)
        for name, (mean, games) in metrics.items():
            self.log(f"game/{name}", mean, weight=games[0])
        targets = self.all_targets(rollout)
        return rollout, targets if self._games.on_host else keep(self._kept, targets)

    def _step(self, indices: Tensor, block: int, games: Tensor | None) -> None:
        batch = self.evaluate(Rows(self._rollout, indices, block, games), self._targets, self._now)
        self.optimize(self.own_loss(batch), batch)

    def _no_graphs(self) -> str | None:
        """Why a CUDA graph is not known to be safe, if it is not."""
        if self.spec.hardware.group.world_size > 1:
            return "several processes share the run, so it has no CUDA graphs"
        parts = {f"the algorithm {self.spec.name!r}": self}
        parts |= {type(method).__name__: method for method in self.spec.methods}
        parts |= {f"the loss {name!r}": loss for name, loss in self.losses.items()}
        unknown = ", ".join(name for name, x in parts.items() if not declares(x, "capturable"))
        return f"no CUDA graphs without `capturable = True` on {unknown}" if unknown else None

    def _warn(self, reason: str) -> None:
        if not self.slow_path:
            self.slow_path = f"no CUDA graph, since {reason}"
            warn_of_slow_path(self.slow_path)

    def evaluate(
        self, rows: Rows, targets: Mapping[str, Tensor], progress: Progress
    ) -> RolloutMinibatch:
        """Run the model on some moves of a rollout."""
        with self.spec.hardware.autocast():
            batch = rows.observations(self.actor)
            output = self.model(batch)
        return RolloutMinibatch.of(rows, batch, output, targets, progress)

    def policy(self) -> TrainedPolicy:
        """With the critic, unless that values anything but one game of plain self-play."""
        spec, config = self.spec, self.model.critic_config
        is_plain = not (spec.partners or spec.rewards or spec.methods) and spec.episode_games == 1
        if config is None or not is_plain:
            return super().policy()
        weights = self.model.state_dict().items()
        others = "actor.", "context."  # Without guests, the context is 0.
        own = {name: x.numpy(force=True) for name, x in weights if not name.startswith(others)}
        return self.actor.policy(Critic(config, own))

    def start_from(self, policy: TrainedPolicy, state: Mapping[str, Array] | None = None) -> None:
        if not state and policy.critic and policy.critic.config == self.model.critic_config:
            state = {f"model.main.{name}": x for name, x in policy.critic.weights.items()}
        super().start_from(policy, state)

    def state(self) -> dict[str, Array]:
        return super().state() | (self.collector.state() if self.spec.member is None else {})

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(state)
        if self.spec.member is None:
            self.collector.restore(state)

    def _require_memory(self, observers: int) -> None:
        """By a low estimate: the games, a rollout, the weights thrice over, and activations."""
        spec, config = self.spec, self.config
        if spec.hardware.device.type != "cpu":  # A GPU refuses what it cannot hold by itself.
            return
        shapes = spec.network.weight_shapes().values()
        step = observers * spec.layout.size * spec.layout.dtype.itemsize + spec.action_count
        game = 2 * spec.game.state_dtype.itemsize + (config.num_steps + 2) * step
        rows = observers * min(config.minibatch, config.num_envs * config.num_steps)
        units = sum(shape[0] for shape in shapes if len(shape) == 2)
        member = config.num_envs * game + 4 * 4 * sum(map(math.prod, shapes))
        size = spec.population.size * member + 4 * rows * units
        remedy = f"lower {spec.name}.num_envs, {spec.name}.num_steps or the network's size"
        spec.hardware.require_memory(size // spec.hardware.group.world_size, remedy)
