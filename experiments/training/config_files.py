"""From a YAML file or a shipped name, and `key=value` overrides, to plain nested values."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from game_core.errors import InputError, unknown
from game_core.files import read_bytes, user_path
from game_core.settings import Settings

MAX_BYTES = 100_000
_MAX_DEPTH = 8
_QUOTED = 40  # Characters before a syntax error.
SECTIONS_OF_NAMES = "methods", "losses", "rewards"  # In these, a bare key switches something on.
_RECOMMENDATIONS = (
    "# `hanalab list` recommends this config first.",
    "# `hanalab list` recommends this config.",
)

# A wheel has the configs inside this package; a checkout has them beside it.
_SHIPPED = next(
    folder / "configs" for folder in Path(__file__).parents[1:3] if (folder / "configs").is_dir()
)


class _Loader(yaml.SafeLoader):
    """Refuses what YAML would let pass in silence, and leaves numbers to the typed settings.

    YAML 1.1 reads `3e-4` as text, but `010` as 8 and `1:30` as 90.
    """

    # A key with nothing after it, such as a section that is all comments, keeps its default.
    # One with `null` does not: whoever writes `seed: null` hardly means 0.
    keeps_empty = False
    _sections_of_names: frozenset[int] = frozenset()

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            mark = self.peek_event().start_mark
            raise yaml.MarkedYAMLError(problem="aliases are not supported", problem_mark=mark)
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        nodes = {}
        for key_node, value_node in node.value:
            key = str(self.construct_scalar(key_node)).lower()
            if key in nodes:
                problem = f"the key {key!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key_node.start_mark)
            nodes[key] = value_node
        self._sections_of_names |= {id(nodes.get(key)) for key in SECTIONS_OF_NAMES}
        keeps_empty = self.keeps_empty or id(node) in self._sections_of_names
        return {
            key: self.construct_object(value, deep=True)
            for key, value in nodes.items()
            if keeps_empty or value.start_mark.index < value.end_mark.index
        }


class _KeepingLoader(_Loader):
    keeps_empty = True


for _kind in ("int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda loader, node: node.value)


def shipped_configs() -> dict[str, str]:
    """The names of the shipped configs, each with the comment on its first line."""
    return {name: lines[0].lstrip("# ") for name, lines in _shipped_lines().items()}


def recommended_configs() -> list[str]:
    """The names of the shipped configs whose files say, in a comment, that they are recommended."""
    shipped = _shipped_lines().items()
    return [name for mark in _RECOMMENDATIONS for name, lines in shipped if mark in lines]


def _shipped_lines() -> dict[str, list[str]]:
    paths = sorted(_SHIPPED.glob("*/*.yaml"))
    return {f"{x.parent.name}/{x.stem}": x.read_text("utf-8").splitlines() for x in paths}


def config_path(source: str | os.PathLike[str], folder: Path = Path()) -> Path:
    """The file of that name in `folder`, or else the shipped config."""
    path = folder / user_path(source)
    if os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises for a very long name.)
        return path
    name = os.fspath(source).lower().removesuffix(".yaml")
    if name not in shipped_configs():
        raise InputError(f"no file {path}, and {unknown('config', name, shipped_configs())}")
    return _SHIPPED / f"{name}.yaml"


def read_config(source: str | os.PathLike[str], *, keep_empty: bool = False) -> dict[str, Any]:
    """The values in a YAML file, or in the shipped config of that name.

    A key with nothing after it is left out, or with `keep_empty` has the value None.
    """
    path = config_path(source)
    values = _parse(
        read_bytes(path, MAX_BYTES), str(path), _KeepingLoader if keep_empty else _Loader
    )
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold keys with values, such as `seed: 0`")
    return values


def leaves(
    values: Mapping[str, Any], prefix: str = "", *, keep_empty: bool = False
) -> Iterator[tuple[str, Any]]:
    """Nested sections as dotted keys. An empty one is left out, or with `keep_empty` is a value."""
    for key, value in values.items():
        is_section = isinstance(value, Mapping) and not isinstance(value, os.PathLike)
        if is_section and (value or not keep_empty):
            yield from leaves(value, f"{prefix}{key}.", keep_empty=keep_empty)
        else:
            yield f"{prefix}{key}", value


def override(values: Mapping[str, Any], key: str, text: str) -> dict[str, Any]:
    """A copy of `values` in which the dotted `key` has the value that `text` spells."""
    return replaced(values, key, spelt_value(key, text))


def spelt_value(key: str, text: str) -> Any:
    """The value of a key on a command line."""
    # There, a `#` is part of a name and starts no comment.
    is_name = "#" in text and not text.startswith(("[", "{", "'", '"'))
    return text if is_name else _parse(text, f"the value of {key}")


def replaced(values: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy of `values` in which the dotted `key` has `value`."""
    return _replace(values, key.lower().split(".", _MAX_DEPTH), value)


def _replace(values: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    section = dict(values) if isinstance(values, Mapping | Settings) else {}
    return section | {path[0]: _replace(section.get(path[0]), path[1:], value)}


def _parse(text: str | bytes, origin: str, loader: type[_Loader] = _Loader) -> Any:
    try:
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        problem = ", ".join(filter(None, (error.context, error.problem)))
        if mark := error.problem_mark:
            # Quoted, the text shows its tabs and no-break spaces.
            near = (mark.buffer or "")[: mark.index + 1][-_QUOTED:]
            origin, problem = (
                f"{origin}, line {mark.line + 1}",
                f"{problem}, at the end of {near!r}",
            )
        raise InputError(f"{origin}: {problem}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{origin} is not UTF-8 text: see position {error.position}") from None
    except Exception as error:  # A misplaced tag or a wild escape makes PyYAML raise anything.
        raise InputError(f"{origin} is not valid YAML: {error}") from None
