"""Games in training, as a checkpoint stores them."""

from collections.abc import Mapping, Sequence

import numpy as np

from agents.learning.spec import TrainingSpec
from agents.networks.base import Spec
from agents.policies import archive
from game_core.batch import Batch
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.streams import Purpose, Use, sample
from game_core.table import Table
from game_core.types import Array


def training_games(spec: TrainingSpec, size: int, key: str) -> Batch:
    """This process's share of `size` games, which is the config's `key`."""
    hardware, group = spec.hardware, spec.hardware.group
    size = group.share(size, key)
    return Batch(
        spec.game,
        size,
        encoding=spec.encoding,
        seed=spec.seed,
        # On a CPU, torch's idle threads spin on the other cores.
        threads=1 if hardware.device.type == "cpu" else hardware.threads,
        first=group.rank * size,
        purpose=Purpose.TRAINING,
    )


class TrainingTable(Table):
    """A table that deals its games, and can be saved and restored with the caller's `variables`.

    Attributes:
        exploration: A random stream for each game, for the caller.
    """

    def __init__(
        self, games: Batch, policies: Sequence[Policy], seating: Array | None, deal: bool = True
    ) -> None:
        super().__init__(games, policies, seating)
        self.exploration = games.spawn_streams(Use.EXPLORATION)
        if deal:
            games.reset()

    def state(self, prefix: str, variables: Mapping[str, Array]) -> dict[str, Array]:
        return self._fields(prefix, self.games.snapshot() | dict(variables))

    def restore(
        self, prefix: str, variables: Mapping[str, Array], state: Mapping[str, Array]
    ) -> None:
        snapshot = self.games.snapshot()
        for name, array in self._fields(prefix, snapshot | dict(variables)).items():
            array[:] = state[name]
        self.games.restore(snapshot, trusted=False)
        self._require_sound_memories()

    def _require_sound_memories(self) -> None:
        in_play = ~self.games.turn.done[:, None]  # The others' memories are blanked before use.
        for index, (policy, memory) in enumerate(zip(self.policies, self.memories, strict=True)):
            rows, seats = np.nonzero((self.seating == index) & in_play)
            if not policy.could_remember(memory[rows, seats], self.games.states[rows]).all():
                raise InputError(f"{type(policy).__name__} has an impossible memory")

    def _fields(self, prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
        """Views of `arrays` and of its own."""
        # The config has the rules, in a form that later releases can extend.
        given = {name: array for name, array in arrays.items() if name != "rules"}
        memories = {f"memory_{i}": memory for i, memory in enumerate(self.memories)}
        streams = {"streams": self.exploration, "partner_streams": self.streams}
        return archive.by_field(prefix, given | streams | memories)


def compile_kernels(spec: Spec) -> None:
    """Play one game, so that compiling is not charged to a budget in seconds."""
    games = Batch(spec.game, 1, encoding=spec.encoding)
    turn, streams = games.reset(), games.spawn_streams(Use.EXPLORATION)
    games.privileged()
    while not turn.done[0]:
        games.step(sample(turn.action_mask.astype(np.float32), streams))
