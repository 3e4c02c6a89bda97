"""One job on its way to a worker and back, the same for local processes and for Ray.

All travels by cloudpickle, which sends what a notebook or a script defines by value.
"""

import contextlib
import functools
import logging
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import cloudpickle

from game_core import plugins, registry
from game_core.allocator import keep_freed_memory
from game_core.errors import InputError

RETRIES = 3

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Payload:
    """A function with the plug-ins that it may look up by name, each pickled on its own."""

    search_path: list[str]
    sources: list[str]
    entries: dict[str, bytes]
    function: bytes


def pack(function: Callable[[Any], Any]) -> bytes:
    entries = {}
    for entry in registry.plugin_entries():
        with _dispensable(str(entry)):
            entries[str(entry)] = cloudpickle.dumps(entry)
    search_path = [os.path.abspath(folder) for folder in sys.path]  # noqa: PTH100
    payload = _Payload(search_path, list(plugins.imported), entries, cloudpickle.dumps(function))
    return pickle.dumps(payload)


def call(packed: bytes, job: bytes) -> bytes:
    """Apply a packed function. An error is an outcome too: only a worker's death is retried."""
    try:
        return cloudpickle.dumps((unpacked(packed)(pickle.loads(job)), None))
    except Exception as error:
        return cloudpickle.dumps((None, portable(error)))
    except KeyboardInterrupt:
        # A training has saved and stopped, as on a node that is being taken away. Ending the
        # worker has the job run elsewhere; Ray would take the interrupt for a cancellation.
        os._exit(1)


def result_of(outcome: bytes) -> Any:
    """What `call` returned or raised."""
    value, error = pickle.loads(outcome)
    if error is not None:
        raise error
    return value


def gave_up() -> ChildProcessError:
    return ChildProcessError(
        f"a worker died {RETRIES + 1} times on one job; if memory ran out, use fewer workers"
    )


@functools.lru_cache(maxsize=1)
def unpacked(packed: bytes) -> Callable[[Any], Any]:
    keep_freed_memory()
    payload: _Payload = pickle.loads(packed)
    sys.path += [folder for folder in payload.search_path if folder not in sys.path]
    for source in payload.sources:
        with _dispensable(source):
            plugins.load(source)
    entries = []
    for name, pickled in payload.entries.items():
        with _dispensable(name):
            entries.append(pickle.loads(pickled))
    require_unedited(entries)
    registry.adopt(entries)
    return pickle.loads(payload.function)


def require_unedited(entries: Iterable[registry.Entry[Any]]) -> None:
    """Refuse plug-ins and agents that a worker would import in another version than its parent."""
    registered = {str(entry): (entry.factory, entry.digest) for entry in entries}
    for name, (code, digest) in (registered | plugins.watched).items():
        if file := plugins.edited_file(code, digest):
            raise InputError(f"{file} has changed since {name} was imported: restart Python")


def portable(error: Exception) -> Exception:
    """The error with its traceback as a note, in a form that can be sent to another process."""
    error.add_note(f"In the worker:\n{''.join(traceback.format_exception(error))}")
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:  # Such as an error that holds a connection, or has arguments of its own.
        return RuntimeError("".join(traceback.format_exception(error)))
    return error


@contextlib.contextmanager
def _dispensable(plugin: str) -> Iterator[None]:
    """A plug-in that cannot travel costs only the jobs that ask for it."""
    try:
        yield
    except Exception as error:
        _log.warning("workers must do without %s: %r", plugin, error)
