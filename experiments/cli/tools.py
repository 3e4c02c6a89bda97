"""`hanalab solve`, `exploit`, `import` and `bench`."""

from experiments.api.bench import Benchmark, bench
from experiments.api.hanamikoji import exploit, solve
from experiments.api.importing import import_agent
from experiments.cli.commands import command_for
from experiments.cli.output import print_tables
from experiments.training.progress import ProgressBar, counting


def _show_iteration(bar: ProgressBar, iteration: int, exploitability: float) -> None:
    bar.show(None, f"iteration {iteration:,}: {exploitability:.2g}", seconds_between_lines=5)


def _print_speeds(report: Benchmark) -> None:
    print(f"{report['cpu']}\n")
    print_tables(report)


solve_command = command_for(solve, print_tables, progress=_show_iteration)
exploit_command = command_for(
    exploit, print_tables, progress=ProgressBar.training, games_progress=counting("games")
)
import_command = command_for(import_agent, print_tables)
bench_command = command_for(bench, _print_speeds, starting=lambda bar, x: bar.say(f"measuring {x}"))
