"""What made a run, as its checkpoint records it."""

from collections.abc import Mapping
from typing import Any, Self

from game_core.errors import InputError
from game_core.registry import PluginRecord
from game_core.settings import Settings


class Sitting(Settings):
    """What a run was trained with, from some step on. Resuming may change any of it."""

    from_step: int = 0
    device: str
    precision: str
    threads: int
    processes: int
    plugins: tuple[PluginRecord, ...]


class Provenance(Settings):
    """Resuming is checked against this, since a `config.yaml` is easily edited.

    Attributes:
        config: The values in effect.
        weights: A digest of each trained agent that it learns beside, by the config's name for it.
        sittings: Oldest first.
    """

    config: dict[str, Any]
    weights: dict[str, str]
    sittings: tuple[Sitting, ...]

    def following(self, earlier: "Provenance | None", steps: int, file: object) -> Self:
        """That of a run that goes on from a checkpoint `file`, which has `earlier` recorded."""
        for agent, digest in earlier.weights.items() if earlier else ():
            if self.weights.get(agent) != digest:
                raise InputError(f"cannot resume: {agent} has had other weights in this run")
        past = earlier.sittings if earlier else ()
        for plugin in past[-1].plugins if past else ():
            plugin.report_change(file)
        now = self.sittings[-1]
        sittings = [sitting for sitting in past if sitting.from_step < steps]
        if not sittings or sittings[-1].model_copy(update={"from_step": 0}) != now:
            sittings.append(now.model_copy(update={"from_step": steps}))
        return self.model_copy(update={"sittings": tuple(sittings)})

    def summary(self) -> Mapping[str, Any]:
        """For `versions.json`: the latest sitting, and any others under `earlier`."""
        *earlier, latest = (sitting.model_dump(mode="json") for sitting in self.sittings)
        return latest | {"weights": self.weights, "earlier": earlier}
