"""`hanalab bench`"""

from pathlib import Path

from experiments.api.bench import bench
from experiments.cli.options import AsJson
from experiments.cli.output import err, print_json, print_table


def command(
    *sections: str, rounds: int = 7, against: Path | None = None, json: AsJson = False
) -> None:
    """Measure the speed of environments and training, as ratios within this run.

    Args:
        sections: Any of engines, copying, players, sizes, threads, evaluation, answers,
            pettingzoo, training, processes and gpu; by default, all that this machine allows.
        rounds: How often each workload runs. The mean time counts.
        against: A checkout of an earlier hanalab, to compare training and evaluation with.
    """
    report = bench(
        *sections, rounds=rounds, against=against, starting=lambda x: err.print(f"measuring {x}")
    )
    if json:
        print_json(report)
        return
    print(f"{report['cpu']}\n")
    for table in report.tables():
        print_table(*table)
