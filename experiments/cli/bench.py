"""`hanalab bench`"""

from dataclasses import asdict

from experiments.benchmark.suite import SECTIONS, Result, processor
from experiments.cli.options import AsJson
from experiments.cli.output import err, print_json, print_table
from experiments.extras import missing, require_extra
from game_core.errors import check_integer, unknown


def command(*sections: str, rounds: int = 7, json: AsJson = False) -> None:
    """Measure the speed of environments and training, as ratios within this run.

    Args:
        sections: Any of engines, copying, players, sizes, threads, evaluation, answers,
            pettingzoo, training and processes; by default, all that the installed packages allow.
        rounds: How often each workload runs. The best round counts.
    """
    check_integer("--rounds", rounds, 1, 1000)
    for name in sections:
        if name not in SECTIONS:
            raise unknown("section", name, SECTIONS)
        require_extra("bench", *SECTIONS[name].needs)

    report: dict[str, object] = {"cpu": processor()}
    if not json:
        print(f"{report['cpu']}\n")
    for name in sections or SECTIONS:
        if absent := missing(*SECTIONS[name].needs):
            err.print(f"skipping {name}: it needs {absent[0]}, from hanalab's `bench` extra")
            continue
        err.print(f"measuring {name}")
        results = SECTIONS[name].measure(rounds)
        report[name] = [asdict(result) for result in results]
        if not json:
            print_table(name, ("", "steps a second", "ratio", "to", "target"), map(_row, results))
    if json:
        print_json(report)


def _row(result: Result) -> tuple[str, ...]:
    verdict = ""
    if result.target:
        verdict = f"{result.target:g}: {'met' if result.ratio >= result.target else 'missed'}"
    speed, ratio = f"{result.steps_per_second:,.0f}", f"{result.ratio:.3g}"
    return result.name, speed, ratio, result.baseline, verdict
