"""The container of policies and checkpoints: named arrays and a JSON header, in safetensors."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from game_core.errors import InputError
from game_core.files import write_atomically
from game_core.types import Array

FORMAT_VERSION = 1
_KEY = "hanalab"


def write(path: Path, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    metadata = {_KEY: json.dumps({"version": FORMAT_VERSION, **header})}
    write_atomically(path, pack(arrays, metadata))


def pack(arrays: Mapping[str, Array], metadata: dict[str, str] | None = None) -> bytes:
    dense = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save(dense, metadata)


def read(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the arrays. Nothing in the file is ever run."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            version = header.pop("version")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"{path} is damaged, or is not a safetensors file: {error}") from None
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise InputError(f"{path} was not written by hanalab") from None
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version!r}: it needs a newer hanalab")
    return header, arrays


def by_field(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Views of `arrays` with records split into fields, so no file depends on a memory layout."""
    fields = {}
    for name, array in arrays.items():
        if array.dtype.names is None:
            fields[f"{prefix}.{name}"] = array
        else:
            fields |= by_field(f"{prefix}.{name}", {f: array[f] for f in array.dtype.names})
    return fields
