"""What made a run, as its checkpoint records it."""

from collections.abc import Mapping
from typing import Any, Self

from game_core.errors import InputError
from game_core.registry import PluginRecord
from game_core.settings import Settings


class TrainingSession(Settings):
    """What a run was trained with, from some step on. Resuming may change any of it."""

    from_step: int = 0
    device: str
    precision: str
    threads: int
    processes: int
    plugins: tuple[PluginRecord, ...]


class Origin(Settings):
    """How a run began.

    Attributes:
        budget: Its first, which a resume may have replaced.
        start_from: A digest of the agent whose weights it started from, by name.
    """

    budget: dict[str, Any]
    start_from: dict[str, str] | None = None


class Provenance(Settings):
    """Resuming is checked against this, since a `config.yaml` is easily edited.

    Attributes:
        config: The values in effect.
        weights: A digest of each trained agent that it learns beside, by the config's name for it.
        sittings: Its sessions, oldest first, under the name that checkpoints store.
        evaluated_with: A digest of each trained agent of `evaluation.against`, by name.
    """

    config: dict[str, Any]
    weights: dict[str, str]
    sittings: tuple[TrainingSession, ...]
    origin: Origin | None = None
    evaluated_with: dict[str, str] | None = None

    def following(self, earlier: "Provenance | None", steps: int, file: object) -> Self:
        """That of a run that goes on from a checkpoint `file`, which has `earlier` recorded."""
        for agent, digest in earlier.weights.items() if earlier else ():
            if agent not in self.weights:
                raise InputError(f"cannot resume: {agent}, which this run learns beside, is gone")
            if self.weights[agent] != digest:
                raise InputError(f"cannot resume: {agent} has had other weights in this run")
        past = earlier.sittings if earlier else ()
        for plugin in past[-1].plugins if past else ():
            plugin.report_change(file)
        now = self.sittings[-1]
        sessions = [session for session in past if session.from_step < steps]
        if not sessions or sessions[-1].model_copy(update={"from_step": 0}) != now:
            sessions.append(now.model_copy(update={"from_step": steps}))
        origin = earlier and (earlier.origin or Origin(budget=earlier.config["budget"]))
        return self.model_copy(update={"sittings": tuple(sessions), "origin": origin})

    def summary(self) -> Mapping[str, Any]:
        """For `versions.json`: the latest session, and any others under `earlier`."""
        *earlier, latest = (session.model_dump(mode="json") for session in self.sittings)
        agents = {"weights": self.weights, "evaluated_with": self.evaluated_with}
        agents["start_from"] = self.origin.start_from if self.origin else None
        return latest | agents | {"earlier": earlier}
