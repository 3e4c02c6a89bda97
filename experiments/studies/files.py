"""The YAML formats of sweeps and studies, which `docs/studies.md` describes."""

import hashlib
import itertools
import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from experiments.analysis.crossplay import MAX_DECKS
from experiments.studies import labels
from experiments.studies.arms import Arm, Overrides, as_overrides, as_plain, layered
from experiments.studies.findings import Finding, require_arms
from experiments.training.config_files import read_config, shipped_configs
from experiments.training.migration import migrated_config
from game_core.errors import InputError, check_integer, unknown
from game_core.files import user_path
from game_core.settings import Settings
from game_core.streams import MAX_SEED

FORMAT_VERSION = 1
MAX_SEEDS, MAX_RUNS = 100, 2000

SizeName = Literal["laptop", "workstation", "paper"]
BestBy = Literal["score", "cross_play"]

_SHIPPED = "studies/"
_ARM_NAME = re.compile(r"[a-z][a-z0-9_-]{0,59}")
_PLAIN_FOLDER = re.compile(r"[a-z0-9_.=+-]{1,80}")


def _known_version(version: int) -> int:
    if version > FORMAT_VERSION:
        raise ValueError(f"format {version} needs a newer hanalab")
    return version


def _seed_list(seeds: Any) -> tuple[int, ...]:
    """A count stands for the seeds from 0."""
    if not isinstance(seeds, list):
        return tuple(range(_whole("their number", seeds, 1, MAX_SEEDS)))
    check_integer("their number", len(seeds), 1, MAX_SEEDS)
    numbers = tuple(_whole("each", seed, 0, MAX_SEED) for seed in seeds)
    if len(set(numbers)) < len(numbers):
        raise ValueError("one is given twice")
    return numbers


def _whole(name: str, text: Any, low: int, high: int) -> int:
    return check_integer(name, int(text) if str(text).isdecimal() else text, low, high)


# YAML reads a key with nothing after it as null. For an arm, or a section, that means "empty".
_MAY_BE_BARE = BeforeValidator(lambda section: {} if section is None else section)

Axis = Annotated[list[JsonValue], Field(min_length=1)]
Changes = Annotated[dict[str, JsonValue], _MAY_BE_BARE]
Version = Annotated[int, Field(ge=1), AfterValidator(_known_version)]
Seeds = Annotated[tuple[int, ...], BeforeValidator(_seed_list)]


class Published(Settings):
    """Figures from the literature. They are `confirmed` if they were read at their source."""

    name: str
    self_play: float | None = None
    cross_play: float | None = None
    game: str = "hanabi"
    budget: str = "not known"
    source: str
    confirmed: bool


@dataclass(frozen=True)
class Plan:
    """What to train, and what the report says besides the results.

    Attributes:
        decks: How many each pairing of an arm's seeds plays; 0 for no cross-play.
        best_by: What picks the best of a sweep's arms. A study has None.
        common: The keys that are meant for all arms, and must have an effect in one.
    """

    title: str
    arms: Sequence[Arm]
    decks: int
    notes: Sequence[str] = ()
    published: Sequence[Published] = ()
    findings: Sequence[Finding] = ()
    best_by: BestBy | None = None
    common: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_integer("the number of runs", sum(len(arm.seeds) for arm in self.arms), 1, MAX_RUNS)
        earlier: dict[str, Arm] = {}
        for arm in self.arms:
            if arm.name in earlier:
                raise InputError(f"{arm.label} is given twice")
            for name in sorted(arm.needs):
                if name not in earlier:
                    raise InputError(f"{arm.label}: {unknown('earlier arm', name, earlier)}")
                if missing := set(arm.seeds) - set(earlier[name].seeds):
                    raise InputError(f"{arm.label} needs seed {min(missing)} of {name}")
            earlier[arm.name] = arm

    @property
    def is_sweep(self) -> bool:
        return self.best_by is not None

    def changed(self, overrides: Overrides, seeds: int | None) -> Self:
        """With the caller's changes to every arm, which the report then mentions."""
        overrides = {key.lower(): text for key, text in overrides.items()}
        labels.require_names_kept(overrides, self.arms, self.is_sweep)
        changes = [f"{key}={text}" for key, text in overrides.items()]
        arms = [replace(arm, overrides=layered(arm.overrides, overrides)) for arm in self.arms]
        if seeds is not None:
            first = tuple(range(check_integer("`seeds=`", seeds, 1, MAX_SEEDS)))
            arms = [replace(arm, seeds=first) for arm in arms]
            changes.append(f"seeds={seeds}")
        notes = [f"Changed from the file: {' '.join(changes)}"] if changes else []
        return replace(
            self, arms=arms, notes=[*self.notes, *notes], common=[*self.common, *overrides]
        )

    def require_true_labels(self, out: Path) -> None:
        """Refuse settings that would not be felt in the runs that are reported under them."""
        configs = [arm.config(out, arm.seeds[0]) for arm in self.arms]
        labels.require_effect(self.common, configs, "any arm")
        for arm, config in zip(self.arms, configs, strict=True):
            labels.require_effect(arm.own if self.is_sweep else (), [config], arm.label)
        labels.require_distinct(self.arms, configs)
        if self.best_by == "cross_play":
            labels.require_cross_play(self.arms, configs, self.decks)


class _Runs(Settings):
    """The keys that a sweep and a size of a study share."""

    config: str
    seeds: Seeds = (0, 1, 2)
    set: Changes = Field(default_factory=dict)
    crossplay: int = Field(default=1000, ge=0, le=MAX_DECKS)


class _Sweep(_Runs):
    version: Version = FORMAT_VERSION
    grid: Annotated[dict[str, Axis], _MAY_BE_BARE] = Field(default_factory=dict)
    best_by: BestBy = "score"

    @property
    def decks(self) -> int:
        """A sweep measures cross-play only if a key asks for it."""
        is_wanted = self.best_by == "cross_play" or "crossplay" in self.model_fields_set
        return self.crossplay if is_wanted else 0


class _Arm(Settings):
    config: str | None = None
    seeds: Seeds | None = None
    set: Changes = Field(default_factory=dict)


class _Size(_Runs):
    note: Annotated[str, AfterValidator(str.strip)] | None = None
    arms: dict[str, Annotated[_Arm, _MAY_BE_BARE]] = Field(min_length=1)
    findings: tuple[Finding, ...] = ()

    @model_validator(mode="after")
    def _check_findings(self) -> Self:
        require_arms(self.findings, self.arms)
        return self


class _Study(Settings):
    version: Version = FORMAT_VERSION
    title: str
    laptop: _Size
    workstation: _Size | None = None
    paper: _Size | None = None
    published: tuple[Published, ...] = ()
    findings: tuple[Finding, ...] = ()


def read_sweep(source: Path | Mapping[str, Any]) -> Plan:
    """An arm for each point of the grid, from a file or a mapping like one."""
    if isinstance(source, Mapping):
        folder, sweep = Path(), _Sweep.parse(as_plain(source))
    elif (path := user_path(source)).is_file():
        folder, sweep = path.parent, _Sweep.parse(read_config(path, keep_empty=True))
    else:
        raise InputError(f"no sweep file at {path}")
    runs = len(sweep.seeds) * math.prod(map(len, sweep.grid.values()))
    check_integer("the number of runs", runs, 1, MAX_RUNS)
    arms, common, config = [], _changes(sweep.set), _beside(folder, sweep.config)
    for values in itertools.product(*sweep.grid.values()):
        written = dict(zip(sweep.grid, values, strict=True))
        axes = [_changes({key: value}) for key, value in written.items()]
        labels.require_one_axis_each(axes)
        point = {key: text for axis in axes for key, text in axis.items()}
        # The folder is named as the file spells the point, so a migration does not lose its runs.
        pairs = as_overrides(written).items()
        words = [f"{key}={text}".replace('"', "") for key, text in pairs] or ["base"]
        name, label = _folder_name(words), " ".join(words)
        arms.append(Arm(name, label, config, layered(common, point), sweep.seeds, point))
    labels.require_not_overridden(common, arms)
    title = f"Sweep of {sweep.config}"
    return Plan(title, arms, sweep.decks, best_by=sweep.best_by, common=[*common])


def read_study(source: str, size_name: SizeName = "laptop") -> Plan:
    """One size of the study in a file, or of a shipped one."""
    path = user_path(source)
    name = source.lower().removeprefix(_SHIPPED)
    if not path.is_file() and name not in shipped_studies():
        raise InputError(f"no file {source}, and {unknown('study', name, shipped_studies())}")
    study = _Study.parse(read_config(path if path.is_file() else _SHIPPED + name, keep_empty=True))
    if size_name not in get_args(SizeName):
        raise unknown("size", size_name, get_args(SizeName))
    size: _Size | None = getattr(study, size_name)
    if size is None:
        raise InputError(f"{source} has no {size_name} size")
    sizes = filter(None, (study.laptop, study.workstation, study.paper))
    require_arms(study.findings, {name for other in sizes for name in other.arms})
    arms = [_arm(name, arm, size, path) for name, arm in size.arms.items()]
    notes = [size.note] if size.note else []
    if study.paper and study.paper.note and size is not study.paper:
        notes.append(f"Paper size: {study.paper.note}")
    title, findings = f"{study.title}: {size_name} size", size.findings or study.findings
    return Plan(title, arms, size.crossplay, notes, study.published, findings)


def shipped_studies() -> Mapping[str, str]:
    """Their names, each with a summary."""
    configs = shipped_configs().items()
    return {n.removeprefix(_SHIPPED): text for n, text in configs if n.startswith(_SHIPPED)}


def _arm(name: str, arm: _Arm, size: _Size, path: Path) -> Arm:
    if not _ARM_NAME.fullmatch(name):
        raise InputError(f"an arm's name is a letter, then letters, digits, - or _, not {name!r}")
    # What a size sets is meant for its config, and may not even suit another's game.
    own = _changes(arm.set)
    overrides = layered({} if arm.config else _changes(size.set), own)
    config = _beside(path.parent, arm.config or size.config)
    return Arm(name, name, config, overrides, arm.seeds or size.seeds, own)


def _changes(section: Mapping[str, Any]) -> Overrides:
    return as_overrides(migrated_config(section))


def _beside(folder: Path, config: str) -> str:
    """A file may name a config that lies beside it."""
    near = folder / config
    return str(near) if os.path.isfile(near) else config  # noqa: PTH113 (It takes any name.)


def _folder_name(words: Sequence[str]) -> str:
    """A name that any file system takes, and that differs for different words."""
    name = "+".join(words)
    if _PLAIN_FOLDER.fullmatch(name) and not name.endswith("."):
        return name
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return f"{'_'.join(_PLAIN_FOLDER.findall(name.lower()))[:70]}-{digest}"
