"""The hooks at which a method, such as Other-Play, attaches to an algorithm."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from torch import Tensor

from agents.learning.model import ObservationBatch
from agents.learning.rollout.games import TensorGames
from agents.learning.settings import Progress
from game_core.types import Array


class Decision(NamedTuple):
    """What the model makes of some games.

    Attributes:
        batch: What it was shown.
        probabilities: Of its policy's actions, [games, actions].
        values: [games, value heads].
        policy_actions: Those that it drew.
        actions: The same by the game's ids, which a method such as Other-Play makes differ.
    """

    batch: ObservationBatch
    probabilities: Tensor
    values: Tensor
    policy_actions: Tensor
    actions: Tensor


class Step(NamedTuple):
    """A move that is about to be made in every game.

    Attributes:
        actions: The moves, which are the `decision`'s where `own`, and may be a partner's.
        to_game: From the policy's actions, and the movers, to the game's ids.
        decide: The model's decision in imagined games, after some hidden states.
        advance: Makes moves in imagined games, and returns their shaped rewards, [games, seats].
        all_probabilities: Works out what every member of the population, frozen or not, would do
            here: [members, games, actions]. The method must say `uses_members`.
    """

    decision: Decision
    actions: Tensor
    own: Tensor
    progress: Progress
    gamma: float
    to_game: Callable[[Tensor, Tensor], Tensor]
    decide: Callable[[TensorGames, Tensor], Decision]
    advance: Callable[[TensorGames, Tensor], Tensor]
    all_probabilities: Callable[[], Tensor]


class Method:
    """A change to how games are played in training.

    Each hook does nothing until it is overridden. They are listed in the order of a step, and their
    tensors have a row for each game. A hook must not write to a tensor that it is given.

    Attributes:
        games: Those that it has been attached to.
        capturable: Whether a CUDA graph may replay its hooks. A subclass does not inherit it.
        needs_host: Whether it reads `games.batch` with numpy, which keeps the games on the host.
        supplies_returns: Whether `returns` replaces the algorithm's own estimate for each move.
        warm_up_share: The share of the budget that `warm_up` gets before the algorithm starts.
    """

    capturable: ClassVar[bool] = False
    supplies_returns: ClassVar[bool] = False
    needs_host: bool = False
    warm_up_share: float = 0

    def attach(self, games: TensorGames) -> None:
        """Meet this process's games, before anything else, and again if others replace them."""
        self.games = games

    def warm_up(self, progress: float) -> tuple[int, dict[str, float]]:
        """Learn something of its own for a while; return the steps that it took, and metrics."""
        return 0, {}

    @property
    def uses_members(self) -> bool:
        """Whether it has other members play or judge a member's games. `seats` implies it."""
        return type(self).seats is not Method.seats

    def seats(self, seats: Tensor) -> Tensor:
        """Who sits where in the next position, [games, seats]. It must change no state.

        `LEARNER` is the member whose game it is, `games.member`, which learns from its moves there.
        A member's number seats that member as a guest, which does not. Partners keep their seats.
        """
        return seats

    def observation(self, observation: Tensor, seats: Tensor) -> Tensor:
        """What `seats` are shown instead, one in each game."""
        return observation

    def action_mask(self, mask: Tensor, movers: Tensor) -> Tensor:
        """The actions that the policy may choose."""
        return mask

    def privileged(self, features: Tensor, movers: Tensor) -> Tensor:
        """What the critic is shown instead of the privileged features."""
        return features

    def to_game(self, actions: Tensor, movers: Tensor) -> Tensor:
        """The game's ids of the policy's actions, if `action_mask` has renamed them."""
        return actions

    def returns(self, step: Step) -> Tensor:
        """The return of each of the step's moves."""
        raise NotImplementedError

    def targets(self, step: Step) -> dict[str, Tensor]:
        """What a loss needs to know of each of the step's moves. It joins `batch.targets`."""
        return {}

    def before_step(self, step: Step) -> None:
        """The moves are about to be made."""

    def rewards(self, rewards: Tensor, step: Step) -> Tensor:
        """What the moves just made count for in training, [games, seats]."""
        return rewards

    def after_step(self, done: Tensor) -> None:
        """The moves have ended the games that are `done`."""

    def variables(self) -> dict[str, Any]:
        """Its tensors that change, in place, as the games go on. Checkpoints keep them."""
        return {}

    def state(self) -> dict[str, Array]:
        """Its part of a checkpoint."""
        variables = self.variables()
        return self.games.save("games", variables) if variables else {}

    def restore(self, state: Mapping[str, Array]) -> None:
        """Continue from a `state`."""
        if variables := self.variables():
            self.games.load("games", variables, state)
