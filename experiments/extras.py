"""The optional parts of an installation."""

from importlib.util import find_spec

from game_core.errors import InputError


def missing(*modules: str) -> list[str]:
    return [module for module in modules if find_spec(module) is None]


def require_extra(extra: str, *modules: str, user: str = "this") -> None:
    """Explain how to install the modules that `user` lacks, if any."""
    if absent := missing(*modules):
        raise InputError(
            f"{user} needs {' and '.join(absent)}: install hanalab with its `{extra}` extra, "
            f'as in pip install ".[{extra}]"'
        )
