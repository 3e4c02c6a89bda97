"""The options of an outside agent: those that hanalab handles, and the code's own."""

import difflib
import inspect
import json
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal

import pydantic

from game_core.errors import InputError, unknown
from game_core.settings import Settings

MAX_CONCURRENCY, MAX_RETRIES, MAX_SECONDS = 1024, 100, 10**6

_SCALARS = (bool, int, float, str)
_LIKENESS = 0.84  # `timeuot` is taken for `timeout`, but not `batch` for `watch`.


class Handling(Settings):
    """How outside code is asked, and what follows when it goes wrong.

    Attributes:
        illegal: After a reply that is illegal or cannot be read, `stop` raises; `retry` asks again,
            and then raises; `default` makes a default move.
        retries: How often to ask again first: by default 3 times for `retry`, and otherwise never.
        timeout: The seconds that one reply may take.
        on_error: With `skip`, an evaluation goes on without a game in which the agent has failed.
        concurrency: How many games it is asked about at once.
    """

    illegal: Literal["stop", "retry", "default"] = "stop"
    retries: int | None = pydantic.Field(default=None, ge=0, le=MAX_RETRIES)
    timeout: float | None = pydantic.Field(default=None, gt=0, le=MAX_SECONDS)
    on_error: Literal["stop", "skip"] = "stop"
    concurrency: int = pydantic.Field(default=1, ge=1, le=MAX_CONCURRENCY)


def split_options(
    code: Callable[..., Any], name: str, options: Mapping[str, Any]
) -> tuple[Handling, dict[str, Any]]:
    """Hanalab's options, and the rest. The code keeps its keywords, except the rule for replies."""
    ours = Handling.model_fields.keys() - (keywords_of(code).keys() - {"illegal", "retries"})
    handling = Handling.parse({key: options[key] for key in options if key in ours}, name)
    return handling, {key: options[key] for key in options if key not in ours}


def refuse_misspelt(name: str, keys: Iterable[str], others: Collection[str] = ()) -> None:
    """Code that takes any option would swallow a misspelling of one of hanalab's, or `others`."""
    for key in keys:
        for known in (*Handling.model_fields, *others):
            is_shuffled = sorted(key.lower()) == sorted(known)
            if is_shuffled or difflib.get_close_matches(key.lower(), [known], cutoff=_LIKENESS):
                raise unknown(f"option of {name}", key, [known])


def keywords_of(code: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The parameters after the first that can be given by name."""
    parameters = list(inspect.signature(code).parameters.values())[1:]
    return {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def arguments_for(
    code: Callable[..., Any], name: str, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Options as the keywords of a call with one other argument, each of its parameter's type."""
    signature, named = inspect.signature(code), keywords_of(code)
    unnamed = [key for key in options if key not in named]
    if unnamed and not any(p.kind == p.VAR_KEYWORD for p in signature.parameters.values()):
        raise unknown(f"option of {name}", unnamed[0], [*named, *Handling.model_fields])
    refuse_misspelt(name, unnamed)
    try:
        signature.bind(None, **options)
    except TypeError as error:
        raise InputError(f"cannot call {name}{signature}: {error}") from None
    return {key: typed(key, value, named.get(key)) for key, value in options.items()}


def typed(key: str, value: Any, parameter: inspect.Parameter | None = None) -> Any:
    """Text as the type of a parameter or of its default, or else as any JSON that it spells."""
    hints = (parameter.annotation, type(parameter.default)) if parameter else ()
    kind = next((t for hint in hints for t in _SCALARS if hint in (t, t.__name__)), None)
    try:
        if kind:
            return pydantic.TypeAdapter(kind).validate_python(value)
        return json.loads(value) if isinstance(value, str) else value
    except pydantic.ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Input ")
        raise InputError(f"{key}: {problem}, not {value!r}") from None
    except (RecursionError, ValueError):
        return value
