"""The hooks at which a method, such as Other-Play, attaches to an algorithm."""

from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

from torch import Tensor

from agents.learning.model import ObservationBatch
from agents.learning.rollout.shaping import RewardShaping
from agents.learning.spec import TrainingSpec
from agents.policies import archive
from game_core.batch import Batch
from game_core.types import Array, Bools, Floats, Ints


class Decision(NamedTuple):
    """What the model makes of some games. Actions are by the game's ids.

    Attributes:
        batch: What it was shown.
        probabilities: Of the actions as the model names them.
        values: [games, value heads].
        named: The action that it drew, as it names it.
        actions: The same action.
    """

    batch: ObservationBatch
    probabilities: Floats
    values: Tensor
    named: Ints
    actions: Ints


class Step(NamedTuple):
    """A move that is about to be made in every game.

    Attributes:
        actions: The moves, which are the `decision`'s where `own`, and elsewhere a partner's.
        decide: The model's decision in other states of the games, after some recurrent states.
        to_game: From actions as the movers name them to the game's ids.
        streams: A random stream for each game.
    """

    decision: Decision
    actions: Ints
    own: Bools
    progress: float
    decide: Callable[[Array, Tensor], Decision]
    to_game: Callable[[Ints, Ints], Ints]
    shaping: RewardShaping
    gamma: float
    streams: Array


class Method:
    """Each hook does nothing until a method overrides it. They are listed in the order of a step.

    Attributes:
        supplies_returns: Whether `returns` replaces the algorithm's own estimate for each move.
        warm_up_share: The share of the budget that `warm_up` gets before the algorithm starts.
    """

    supplies_returns: ClassVar[bool] = False
    warm_up_share: float = 0

    def attach(self, games: Batch, spec: TrainingSpec) -> None:
        """Meet this process's games, before anything else, and again if others replace them."""

    def warm_up(self, progress: float) -> tuple[int, dict[str, float]]:
        """Learn something of its own for a while; return the steps that it took, and metrics."""
        return 0, {}

    def observation(self, observation: Array, seats: Ints) -> Array:
        """What `seats` are shown instead, one in each game."""
        return observation

    def action_mask(self, mask: Bools, movers: Ints) -> Bools:
        return mask

    def privileged(self, features: Floats, movers: Ints) -> Floats:
        return features

    def to_game(self, actions: Ints, movers: Ints) -> Ints:
        """Undo what `action_mask` did to the names of actions."""
        return actions

    def returns(self, step: Step) -> Tensor:
        """The return of each of the step's moves."""
        raise NotImplementedError

    def targets(self, step: Step) -> dict[str, Array]:
        """What a loss needs to know of each of the step's moves. It joins `batch.targets`."""
        return {}

    def before_step(self, step: Step) -> None:
        pass

    def after_step(self, done: Bools) -> None:
        pass

    def variables(self) -> dict[str, Array]:
        """Its arrays that change as the games go on, with a row for each game."""
        return {}

    def state(self) -> dict[str, Array]:
        return {name: x.copy() for name, x in archive.by_field("games", self.variables()).items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        for name, array in archive.by_field("games", self.variables()).items():
            array[:] = state[name]
