"""`hanalab import`"""

from experiments.api.importing import import_agent
from experiments.cli.commands import command_for
from experiments.cli.output import printable
from experiments.reports.results import Result


def _print(result: Result) -> None:
    print(printable("wrote {agent}: {weights:,} weights, {players} players".format_map(result)))
    if result["ignored"]:
        print(printable(f"not needed to play: {' '.join(result['ignored'])}"))


command = command_for(import_agent, _print)
