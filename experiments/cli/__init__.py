"""The `hanalab` command. A subcommand's module is imported only when it runs."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from cyclopts import App, ArgumentCollection, CycloptsError, Group, Parameter

from agents.learning.errors import DivergedError
from experiments.cli.output import logged_problems, only_json_on_stdout, with_flags
from experiments.reports.provenance import version
from game_core import plugins
from game_core.allocator import keep_freed_memory
from game_core.errors import InputError

USER_ERROR, FAILURE, INTERRUPTED = 2, 1, 130

# Each has its module, and a summary that `--help` can show without importing that.
_COMMANDS = {
    "train": ("training", "Train an agent by self-play."),
    "sweep": ("studies", "Train each point of a grid of values under several seeds."),
    "reproduce": ("studies", "Run a study, and report it beside the published figures."),
    "eval": ("scoring", "Score agents on unseen decks."),
    "crossplay": ("scoring", "Score every pairing of some agents on shared decks."),
    "teamwork": ("scoring", "Score a Hanabi agent with a frozen suite of strangers."),
    "predict": ("records", "Measure how well an agent foretells recorded moves."),
    "conventions": ("records", "Measure how agents or recorded players communicate."),
    "play": ("records", "Play with agents, in the browser or the terminal."),
    "replay": ("records", "Check and show recorded games."),
    "review": ("records", "Measure what each move of a recorded game cost."),
    "solve": ("tools", "Find an equilibrium of a small Hanamikoji game."),
    "exploit": ("tools", "Measure how much a best response gains against an agent."),
    "ship": ("training", "Make a finished run a pretrained agent of the package."),
    "import": ("tools", "Turn published Off-Belief weights into a policy file."),
    "bench": ("tools", "Measure the speed of environments and training."),
    "list": ("training", "Show all that has a name, with its options."),
}


def _refuse_guesses(arguments: ArgumentCollection) -> None:
    """Cyclopts would round 2.7 to a whole number, and take an empty path for the working folder."""
    for argument in arguments:
        for token in argument.tokens:
            if argument.hint in (int, int | None) and _is_fraction(token.value):
                raise ValueError(f"{argument.name} must be a whole number, not {token.value}")
            if argument.hint in (Path, Path | None) and not token.value:
                raise ValueError(f"{argument.name} is empty")


def _is_fraction(text: str) -> bool:
    try:
        return Decimal(text) != Decimal(text).to_integral_value()
    except ArithmeticError:  # Such as 0x10.
        return False


app = App(
    name="hanalab",
    help="Train and study agents for Hanabi and Hanamikoji.",
    version=version,
    group_arguments=Group("Arguments", validator=_refuse_guesses),
    group_parameters=Group("Parameters", validator=_refuse_guesses),
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for _name, (_module, _summary) in _COMMANDS.items():
    app.command(f"{__name__}.{_module}:{_name}_command", name=_name, help=_summary)
app.meta.suppress_keyboard_interrupt = False


@app.meta.default
def _run(
    *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    plugin: Annotated[list[str] | None, Parameter(negative=())] = None,
) -> None:
    """Train and study agents for Hanabi and Hanamikoji.

    Args:
        plugin: Import this Python file or module first, for what it registers. May be repeated.
    """
    as_json = {"--json", "--json=true"} & {token.lower() for token in tokens}
    with only_json_on_stdout() if as_json else nullcontext():
        for source in plugin or ():
            plugins.load(source)
        app(tokens, exit_on_error=False, print_error=False, verbose=False)


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Redirected on Windows, it is cp1252.
    keep_freed_memory()
    try:
        with logged_problems():
            app.meta(arguments, exit_on_error=False, print_error=False, verbose=False)
    except (CycloptsError, InputError) as error:
        _stop(USER_ERROR, str(error))
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python must not flush to it on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(FAILURE)
    except OSError as error:
        _stop(FAILURE, f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError as error:
        _stop(FAILURE, f"out of memory: {error}" if str(error) else "out of memory")
    except DivergedError as error:
        _stop(FAILURE, f"training has diverged, and stops at its last checkpoint: {error}")
    except KeyboardInterrupt as error:
        _stop(INTERRUPTED, f"interrupted: {error}" if error.args else "interrupted")


def _stop(status: int, message: str) -> None:
    print(f"hanalab: {with_flags(message)}", file=sys.stderr)
    sys.exit(status)
