"""`hanalab bench`"""

from experiments.api.bench import Benchmark, bench
from experiments.cli.commands import command_for
from experiments.cli.output import print_tables


def _print(report: Benchmark) -> None:
    print(f"{report['cpu']}\n")
    print_tables(report)


command = command_for(bench, _print, starting=lambda bar, name: bar.say(f"measuring {name}"))
