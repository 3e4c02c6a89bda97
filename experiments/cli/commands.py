"""Makes a command of an API function, whose signature and docstring cyclopts then reads.

| a parameter of the function | on the command line |
|---|---|
| positional, without a default | an argument |
| positional, and may be a list | any number of arguments |
| `rules` | `--rule key=value`, repeated |
| one that no text can give, such as a callback | nothing |
| any other | a flag, which may be repeated if it takes a list |
"""

import functools
import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from inspect import Parameter
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import cyclopts

from experiments.cli.output import print_json
from experiments.training.progress import ProgressBar
from game_core.pairs import parse_pairs

T = TypeVar("T")

_RULES = Annotated[list[str] | None, cyclopts.Parameter(name="--rule", metavar="KEY=VALUE")]
_AS_JSON = Annotated[bool, cyclopts.Parameter(help="Print one JSON value and nothing else.")]
_JSON = Parameter("json", Parameter.KEYWORD_ONLY, default=False, annotation=_AS_JSON)


def command_for(
    function: Callable[..., T],
    printer: Callable[[T], None] | None,
    *,
    finish: Callable[[T], None] | None = None,
    **listeners: Callable[..., None],
) -> Callable[..., None]:
    """The command that calls `function` and prints its result.

    Args:
        function: Its parameters are the command's, and its docstring is their help.
        printer: Prints the result, unless `--json` does. With None there is neither.
        finish: Runs after the result is printed in either form, to set the exit status.
        listeners: The function's callbacks, by keyword. Each takes a `ProgressBar`, then the news.
    """
    own, docstring = _parameters_and_docstring(function)
    shown = [p for p in map(_on_command_line, own) if p and p.name not in listeners]
    lists = [p for p in shown if p.kind is p.VAR_POSITIONAL]
    shown = [p for p in shown if p not in lists[1:]]  # The first takes all remaining arguments.

    def command(*arguments: Any, json: bool = False, **flags: Any) -> None:
        if lists and own[start := shown.index(lists[0])].kind is not Parameter.VAR_POSITIONAL:
            arguments = (*arguments[:start], list(arguments[start:]))
        if "rules" in flags:
            flags["rules"] = parse_pairs(flags["rules"])
        with ProgressBar(transient=True) as bar:
            flags |= {name: functools.partial(hear, bar) for name, hear in listeners.items()}
            result = function(*arguments, **flags)
        if printer:
            (print_json if json else printer)(result)
        if finish:
            finish(result)

    shown = sorted([*shown, _JSON] if printer else shown, key=lambda p: p.kind)
    vars(command)["__signature__"] = inspect.Signature(shown)
    command.__annotations__, command.__doc__ = {p.name: p.annotation for p in shown}, docstring
    return command


def _parameters_and_docstring(function: Callable[..., Any]) -> tuple[list[Parameter], str]:
    """A final `**options: Unpack[Options]` counts as a keyword for each key of that TypedDict."""
    parameters = list(inspect.signature(function).parameters.values())
    docstring = inspect.getdoc(function) or ""
    if parameters and parameters[-1].kind is Parameter.VAR_KEYWORD:
        (options,) = get_args(parameters.pop().annotation)
        for name, hint in options.__annotations__.items():
            parameters += [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=hint)]
        docstring += f"\n\n{inspect.getdoc(options)}"
    return parameters, docstring


def _on_command_line(parameter: Parameter) -> Parameter | None:
    """The parameter with the part of its type that text can give, or None if there is none."""
    hint, default = parameter.annotation, parameter.default
    options = set(get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]) - {NoneType}
    lists = [x for x in options if get_origin(x) in (Sequence, Iterable)]
    is_list = any(str in (get_args(item) or [item]) for (item,) in map(get_args, lists))
    texts = [x for x in options if x in (str, int, float, bool) or get_origin(x) is Literal]
    if parameter.name == "rules":
        return parameter.replace(kind=Parameter.KEYWORD_ONLY, annotation=_RULES)
    if not (texts or is_list):
        return None
    hint = str if is_list else Path if options == {str, os.PathLike[str]} else texts[0]
    if parameter.kind is Parameter.VAR_POSITIONAL:
        return parameter
    if parameter.kind is not Parameter.KEYWORD_ONLY and (is_list or default is Parameter.empty):
        kind = Parameter.VAR_POSITIONAL if is_list else Parameter.POSITIONAL_ONLY
        return Parameter(parameter.name, kind, annotation=hint)
    if is_list:
        hint, default = list[str], None
    if default is None:
        hint |= None
    elif default is True:
        hint = Annotated[bool, cyclopts.Parameter(negative=f"--no-{parameter.name}")]
    return parameter.replace(kind=Parameter.KEYWORD_ONLY, annotation=hint, default=default)
