"""A config's values from a name, a file or a mapping: migrated, and laid over their base."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from experiments.training.config_files import config_path, read_config
from experiments.training.migration import migrated_config
from experiments.training.overrides import STAGES, overridden
from game_core.errors import InputError, located
from game_core.settings import Settings

FORMAT_VERSION = 3
"""Since 2, plug-ins have sections. Since 3, a key has one name, and a list's item is one agent."""

Source = str | os.PathLike[str] | Mapping[str, Any]
"""A shipped config's name, a YAML file, or a mapping like that file."""


class Versioned(Settings):
    version: int = Field(default=FORMAT_VERSION, ge=1)

    @field_validator("version")
    @classmethod
    def _check_version(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError(f"format {version} needs a newer hanalab")
        return version


def written_values(source: Source) -> dict[str, Any]:
    """The keys that the source itself sets, migrated if its format is an earlier one."""
    if isinstance(source, str | os.PathLike):
        # A file without a version may be from any release.
        values, unstated = read_config(source), 2
    elif isinstance(source, Mapping):
        values, unstated = dict(source), FORMAT_VERSION
    else:
        raise InputError(f"a config is a name, a path, a dict or a Config, not {source!r:.60}")
    version = Versioned.parse({"version": values.get("version", unstated)}).version
    return migrated_config(values) if version < FORMAT_VERSION else values


def read_values(source: Source, extended_by: tuple[Path, ...] = ()) -> dict[str, Any]:
    """The source's keys, as overrides of the config that it `extends`.

    Args:
        extended_by: The files that have led here, to find a cycle.
    """
    values = written_values(source)
    if (base := values.pop("extends", None)) is None:
        is_plain = not isinstance(source, Mapping) and STAGES not in values
        return values if is_plain else overridden({}, values)
    chain = extended_by if isinstance(source, Mapping) else (*extended_by, config_path(source))
    values.pop("version", None)  # That of the last base decides what an unset key means.
    return overridden(read_values(_base_path(base, chain), chain), values)


def _base_path(base: object, chain: tuple[Path, ...]) -> Path:
    """The file that `extends` names, in the last file of a `chain` or else in a mapping."""
    key = f"{chain[-1]}: extends" if chain else "extends"
    if not isinstance(base, str | os.PathLike):
        raise InputError(f"{key}: expected the name or the file of one config, not {base!r:.60}")
    with located(key):
        path = config_path(base, chain[-1].parent if chain else Path())
    if any(map(path.samefile, chain)):
        raise InputError(f"a config extends itself: {' -> '.join(map(str, (*chain, path)))}")
    return path
