"""Typed, immutable settings, with errors written for the person who typed them."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any, ClassVar, Literal, Self, Union, get_args, get_origin

import pydantic
from pydantic_core import ErrorDetails

from game_core.errors import InputError, unknown

_SUGGESTIONS, _LISTED = 3, 16  # Of keys: how many are suggested, and up to how many all are named.


class Settings(pydantic.BaseModel):
    """Base of rule options, agent options and the sections of an experiment's config."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, protected_namespaces=()
    )
    is_one_value: ClassVar[bool] = False
    """Whether it is the value of one option, as a schedule is, and not a set of options."""

    @classmethod
    def parse(cls, values: Mapping[str, Any], section: str = "") -> Self:
        """Validate `values`, which may be text. Errors put `section` before the keys they name."""
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            raise cls._explained(error, section) from None

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _read_as_typed(cls, value: Any, info: pydantic.ValidationInfo) -> Any:
        """Take choices in any letter case and `2e6` as an integer, but not `yes` as a number."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        allowed = get_args(annotation) or (annotation,)
        if isinstance(value, bool) and (int in allowed or float in allowed):
            raise ValueError(f"expected a number, not {str(value).lower()}")
        if isinstance(value, str) and value not in (choices := _choices_of(annotation)):
            for choice in choices:
                if str(choice).lower() == value.strip().lower():
                    return choice
        if isinstance(value, str) and int in allowed and "e" in value.lower():
            with suppress(ArithmeticError, ValueError):
                number = float(value)
                # A float would round a large seed.
                return int(Decimal(value)) if number.is_integer() else number
        if value is None and _is_section(annotation):
            return {}
        return value

    @classmethod
    def _keys(cls, prefix: str) -> Iterator[str]:
        for name, field in cls.model_fields.items():
            yield prefix + name
            if isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
                yield from field.annotation._keys(f"{prefix}{name}.")

    @classmethod
    def _explain_unknown(cls, key: str, prefix: str = "") -> str:
        keys = list(dict.fromkeys(cls._keys(prefix)))
        if key in keys:
            return f"{key}: in a file, indent the key under its section, with no dot"
        # A key that is right but for its section is nearer than any spelling.
        name = f".{key.rpartition('.')[2]}"
        if misplaced := [repr(known) for known in keys if known.endswith(name)]:
            return f"unknown key {key!r}; did you mean {' or '.join(misplaced[:_SUGGESTIONS])}?"
        nearest = difflib.get_close_matches(key.lower(), keys, _SUGGESTIONS, cutoff=0)
        if len(keys) > _LISTED and not difflib.get_close_matches(key.lower(), keys):
            return f"unknown key {key!r}; the nearest are {', '.join(nearest)}"
        return str(unknown("key", key, keys))

    @classmethod
    def _explained(cls, error: pydantic.ValidationError, section: str = "") -> InputError:
        # A misspelt key comes first, since it is often why another is missing.
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        return InputError("\n".join(cls._explain(problem, section) for problem in problems))

    @classmethod
    def _explain(cls, problem: ErrorDetails, section: str) -> str:
        prefix = f"{section}." if section else ""
        key = (prefix + ".".join(map(str, problem["loc"]))).rstrip(".")
        match problem["type"]:
            case "extra_forbidden":
                return cls._explain_unknown(key, prefix)
            case "value_error":
                reason = str(problem["ctx"]["error"])
            case "missing":
                reason = "a value is required"
            case "model_type":
                reason = f"expected a section of keys, not {problem['input']!r}"
            case _:
                reason = f"{problem['msg'].removeprefix('Input ')}, not {problem['input']!r}"
        return f"{key}: {reason}" if key else reason


def _choices_of(annotation: Any) -> tuple[Any, ...]:
    """The values of a `Literal`, which may be one part of a union."""
    parts = get_args(annotation) if get_origin(annotation) is Union else (annotation,)
    return tuple(value for part in parts if get_origin(part) is Literal for value in get_args(part))


def _is_section(annotation: Any) -> bool:
    kind = get_origin(annotation) or annotation
    return isinstance(kind, type) and issubclass(kind, dict | Settings)
