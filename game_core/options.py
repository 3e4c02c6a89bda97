"""The options of a class or function, read from its typed keywords."""

import inspect
import typing
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Self

import pydantic

from game_core.errors import InputError
from game_core.settings import Settings

_INFERRED = bool, int, float, str
_VARIADIC = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD


@dataclass(frozen=True)
class Signature:
    """How a factory takes its options: each as a keyword, or all in one `Settings` parameter.

    Attributes:
        options: Their names, types and defaults.
        parameter: The name of that one parameter, if it has it.
    """

    options: type[Settings]
    parameter: str | None = None

    @classmethod
    def of(
        cls, factory: Callable[..., Any], leading: tuple[str, ...], reserved: Collection[str] = ()
    ) -> Self:
        """Read a signature that starts with the `leading` arguments, which are not options."""
        parameters = list(inspect.signature(factory).parameters.values())
        if len(parameters) < len(leading):
            raise InputError(f"it must take {' and '.join(leading)} before any options")
        keywords = [p for p in parameters[len(leading) :] if p.kind not in _VARIADIC]
        types = {p.name: _type_of(p, factory) for p in keywords}
        match list(types.items()):
            case [(name, type() as options)] if issubclass(options, Settings) and (
                not options.is_one_value
            ):
                signature = cls(options, name)
            case _:
                for name in types:
                    if name != name.lower() or name.startswith("_") or hasattr(Settings, name):
                        raise InputError(f"{name!r} cannot be a config key: rename the option")
                fields: dict[str, Any] = {
                    p.name: (types[p.name], ... if p.default is p.empty else p.default)
                    for p in keywords
                }
                signature = cls(_model_of(fields))
        if taken := sorted(set(reserved) & set(signature.options.model_fields)):
            raise InputError(f"the key {taken[0]!r} is taken: rename the option")
        return signature

    def keywords(self, options: Settings) -> dict[str, Any]:
        return {self.parameter: options} if self.parameter else dict(options)


def _type_of(parameter: inspect.Parameter, factory: Callable[..., Any]) -> Any:
    if parameter.annotation is parameter.empty:
        if type(parameter.default) in _INFERRED:
            return type(parameter.default)
        raise InputError(f"the option {parameter.name!r} needs a type annotation")
    if not isinstance(parameter.annotation, str):
        return parameter.annotation

    # One at a time, since the types of the leading arguments may be imported for checkers alone.
    def holder() -> None: ...

    holder.__annotations__ = {"option": parameter.annotation}
    function = factory.__init__ if isinstance(factory, type) else factory  # type: ignore[misc]
    try:
        return typing.get_type_hints(holder, function.__globals__, include_extras=True)["option"]
    except NameError as error:
        raise InputError(f"the type of the option {parameter.name!r}: {error}") from None


def _model_of(fields: dict[str, Any]) -> type[Settings]:
    for name, field in fields.items():
        try:
            pydantic.TypeAdapter(field[0]).json_schema()
        except pydantic.PydanticUserError:
            raise InputError(f"the option {name!r} has a type that no config can hold") from None
    return pydantic.create_model("Options", __base__=Settings, **fields) if fields else Settings
