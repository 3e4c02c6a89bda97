"""The container of policies and checkpoints: named arrays and a JSON header, in safetensors."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from game_core.errors import InputError
from game_core.files import write_atomically
from game_core.types import Array

FORMAT_VERSION = 2
"""Since 2, a file has a checksum, and a checkpoint names the optimizer's arrays after weights."""

_KEY = "hanalab"


def write(path: Path, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    stored = {"version": FORMAT_VERSION, **header}
    stored["checksum"] = checksum(stored, arrays)
    write_atomically(path, pack(arrays, {_KEY: json.dumps(stored)}))


def pack(arrays: Mapping[str, Array], metadata: dict[str, str] | None = None) -> bytes:
    dense = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save(dense, metadata)


def read(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the arrays. Nothing in the file is ever run."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            version, expected = header["version"], header.pop("checksum", None)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"{path} is damaged, or is not a safetensors file: {error}") from None
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise InputError(f"{path} is damaged, or was not written by hanalab") from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"{path} has format version {version!r}: it needs a newer hanalab")
    if (version > 1 or expected is not None) and expected != checksum(header, arrays):
        raise InputError(f"{path} is damaged: its contents do not match its checksum")
    del header["version"]
    return header, arrays


def checksum(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> str:
    """The SHA-256 of a header, and of the arrays with their names, types and shapes."""
    names = sorted(arrays)
    contents = [(name, arrays[name].dtype.str, arrays[name].shape) for name in names]
    digest = hashlib.sha256(json.dumps([header, contents], sort_keys=True).encode())
    for name in names:
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()


def by_field(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Views of `arrays` with records split into fields, so no file depends on a memory layout."""
    fields = {}
    for name, array in arrays.items():
        if array.dtype.names is None:
            fields[f"{prefix}.{name}"] = array
        else:
            fields |= by_field(f"{prefix}.{name}", {f: array[f] for f in array.dtype.names})
    return fields
