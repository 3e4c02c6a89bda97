"""The names by which configs, checkpoints and commands refer to code, built in or a plug-in's."""

import functools
import inspect
import logging
import re
import traceback
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from game_core import plugins
from game_core.errors import InputError, located, unknown
from game_core.options import Signature
from game_core.settings import Settings

Product = TypeVar("Product")
Factory = TypeVar("Factory", bound=Callable[..., Any])

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,63}")
_log = logging.getLogger(__name__)
_REGISTRIES: dict[str, "Registry[Any]"] = {}
# By kind and name. A worker adopts entries before it imports the modules of their registries.
_ENTRIES: defaultdict[str, dict[str, "Entry[Any]"]] = defaultdict(dict)


@dataclass(frozen=True)
class Entry(Generic[Product]):
    """A registered class or function.

    Attributes:
        kind: That of its registry, such as `network`.
        summary: One line for `hanalab list`.
        game: The one game that it is for; None if it suits any.
        digest: That of a plug-in's source; None for a built-in.
        is_product: Whether it is a plain function that stands in for the object to be made.
        conflicts: For each reason, what it cannot be combined with.
    """

    kind: str
    name: str
    factory: Callable[..., Product]
    signature: Signature
    summary: str
    game: str | None
    digest: str | None
    is_product: bool = False
    conflicts: Mapping[str, Collection[str]] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"the {self.kind} {self.name!r}"

    @property
    def options(self) -> type[Settings]:
        return self.signature.options

    def resolve(self, values: Mapping[str, Any], section: str) -> dict[str, Any]:
        """Options, which may be text, checked and spelt out in full as a file holds them."""
        return self.options.parse(values, section).model_dump(mode="json")

    def build(self, *leading: Any, options: Mapping[str, Any], section: str = "") -> Product:
        """Call the factory. Errors in `options` are named after `section`, or else its name."""
        return self.bind(options, section)(*leading)

    def bind(self, options: Mapping[str, Any], section: str = "") -> Callable[..., Product]:
        """The factory as a function of its leading arguments alone."""
        parsed = self.options.parse(options, section or self.name)
        bound: Any = functools.partial(self.factory, **self.signature.keywords(parsed))
        return (lambda *_: bound) if self.is_product else bound

    def require_game(self, game: str) -> None:
        if self.game not in (None, game):
            verb = "plays" if self.kind in ("agent", "wrapper") else "is for"
            raise InputError(f"{self.name} {verb} {self.game}, not {game}")


class Registry(MutableMapping[str, Callable[..., Product]]):
    """The factories of one kind of thing, by name. Letter case does not matter in looking one up.

    Args:
        kind: What messages call them.
        leading: The arguments that every factory takes before its options.
        function_leading: Those of a plain function, where one may stand in for a callable object.
            A function whose first argument is named as in `leading` is still a factory.
        reserved_names, reserved_options: What no factory, and none of its options, may be called.
        check: Raises `InputError` for a factory that will not do, when it is registered.
    """

    def __init__(
        self,
        kind: str,
        leading: tuple[str, ...],
        *,
        function_leading: tuple[str, ...] | None = None,
        reserved_names: Collection[str] = (),
        reserved_options: Collection[str] = (),
        check: Callable[[str, Any], None] = lambda name, factory: None,
    ) -> None:
        self.kind, self.reserved_names = kind, set(reserved_names)
        self._leading, self._reserved_options, self._check = leading, reserved_options, check
        self._function_leading = function_leading
        self._entries: dict[str, Entry[Product]] = _ENTRIES[kind]
        _REGISTRIES[kind] = self

    def register(
        self,
        name: str,
        *,
        game: str | None = None,
        summary: str | None = None,
        conflicts: Mapping[str, Collection[str]] | None = None,
    ) -> Callable[[Factory], Factory]:
        """A decorator that gives a class or function a name. Its typed keywords become options.

        Args:
            name: Small letters, digits, `_` and `-`. A taken name is refused, unless the same
                definition runs again, as a notebook's cell does.
            game: The one game that it is for, if it does not suit all.
            summary: Its line in `hanalab list`; by default the first of its docstring.
            conflicts: For an algorithm, method, loss or reward: under each reason, the keys that a
                config must not combine it with, as `key` or `key=value`. The algorithm's own keys
                go without their section.
        """
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            raise InputError(
                f"the name of a {self.kind} is a small letter, then small letters, digits, _ or -, "
                f'as in @register.{self.kind}("mine"), not {name!r}'
            )

        def decorate(factory: Factory) -> Factory:
            with located(f"cannot register the {self.kind} {name!r}"):
                self._require_free(name, factory)
                self._check(name, factory)
                own = self._own_leading(factory)
                signature = Signature.of(factory, own or self._leading, self._reserved_options)
            line = summary or inspect.cleandoc(factory.__doc__ or "").partition("\n")[0]
            digest = plugins.source_digest(factory)
            traits = line, game, digest, bool(own), dict(conflicts or {})
            self._entries[name] = Entry(self.kind, name, factory, signature, *traits)
            return factory

        return decorate

    def entry(self, name: str, key: str | None = None) -> Entry[Product]:
        """All that is known of a name. If it is unknown, the error calls it `key`."""
        if name not in self:
            raise InputError(f"{unknown(key or self.kind, name, self)}{HOW_TO_LOAD}")
        return self._entries[name.lower()]

    def entries(self) -> list[Entry[Product]]:
        return [self._entries[name] for name in self]

    def __getitem__(self, name: str) -> Callable[..., Product]:
        if str(name).lower() not in self._entries:
            plugins.load_entry_points()
        return self._entries[str(name).lower()].factory

    def __setitem__(self, name: str, factory: Callable[..., Product]) -> None:
        self.register(name)(factory)

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def __iter__(self) -> Iterator[str]:
        plugins.load_entry_points()
        return iter(list(self._entries))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _own_leading(self, factory: Callable[..., Any]) -> tuple[str, ...] | None:
        """The `function_leading` arguments, if `factory` is such a function."""
        if isinstance(factory, type) or not self._function_leading:
            return None
        first = next(iter(inspect.signature(factory).parameters), None)
        return None if first == self._leading[0] else self._function_leading

    def _require_free(self, name: str, factory: Callable[..., Any]) -> None:
        if not callable(factory):
            raise InputError(f"expected a class or a function, not {factory!r}")
        if name in self.reserved_names:
            raise InputError("the name is taken by hanalab")
        if holder := self._entries.get(name):
            if holder.digest is None:
                raise InputError(f"the name is taken by a built-in {self.kind}")
            if _origin(holder.factory) != _origin(factory):
                raise InputError(f"the name is taken by {_origin(holder.factory)}")


HOW_TO_LOAD = " (a plug-in must be imported, installed or named with --plugin)"


class PluginRecord(Settings):
    """What a stored file says of a plug-in that it was made with."""

    kind: str
    name: str
    options: dict[str, Any]
    digest: str

    def report_change(self, file: object) -> None:
        """Warn if the plug-in is here, and its source is no longer what it was."""
        registry = _REGISTRIES.get(self.kind)
        if registry is not None and self.name in registry:
            entry = registry.entry(self.name)
            if entry.digest != self.digest:
                news = "the source of %s has changed since %s was written: its digest was %s, is %s"
                _log.warning(news, entry, file, self.digest, entry.digest)


def records_of(uses: Iterable[tuple[Entry[Any], Mapping[str, Any]]]) -> list[PluginRecord]:
    """The plug-ins among some entries, each with the options that it is used with."""
    return [
        PluginRecord(kind=entry.kind, name=entry.name, options=dict(options), digest=entry.digest)
        for entry, options in uses
        if entry.digest
    ]


@contextmanager
def blame(*entries: Entry[Any]) -> Iterator[None]:
    """While plug-ins are tried out, turn an exception into one message with its name and line."""
    suspects = [entry for entry in entries if entry.digest]
    try:
        yield
    except (InputError, MemoryError, OSError):
        raise
    except Exception as error:
        if not suspects:
            raise
        culprit, where = " or ".join(map(str, suspects)), ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            code = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}."
            for entry in suspects:
                if code.startswith(f"{_origin(entry.factory)}."):
                    culprit, where = str(entry), f" in {frame.f_code.co_filename}, line {line}"
        raise InputError(f"{culprit} fails{where}: {type(error).__name__}: {error}") from error


def plugin_entries() -> list[Entry[Any]]:
    """All that plug-ins have registered in this process so far."""
    return [entry for entries in _ENTRIES.values() for entry in entries.values() if entry.digest]


def adopt(entries: Iterable[Entry[Any]]) -> None:
    """Take on another process's `plugin_entries`."""
    for entry in entries:
        _ENTRIES[entry.kind][entry.name] = entry


def registry_of(kind: str) -> "Registry[Any]":
    return _REGISTRIES[kind]


def _origin(factory: Callable[..., Any]) -> str:
    return f"{factory.__module__}.{getattr(factory, '__qualname__', factory)}"
