"""A config's values from a name, a file or a mapping, in today's format."""

import os
from collections.abc import Mapping
from typing import Any

from pydantic import Field, field_validator

from experiments.training.config_files import read_config
from experiments.training.migration import migrated_config
from experiments.training.overrides import overridden
from game_core.errors import InputError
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
        values, unstated = read_config(os.fspath(source)), 2
    elif isinstance(source, Mapping):
        values, unstated = overridden({}, source), FORMAT_VERSION
    else:
        raise InputError(f"a config is a name, a path, a dict or a Config, not {source!r:.60}")
    version = Versioned.parse({"version": values.get("version", unstated)}).version
    return migrated_config(values) if version < FORMAT_VERSION else values
