"""`hanalab sweep`"""

from pathlib import Path

from experiments.api.studies import sweep
from experiments.cli.plans import WHOLE_PLAN, PlanOptions, print_report


def command(file: Path, /, *overrides: str, options: PlanOptions = WHOLE_PLAN) -> None:
    """Train each point of a grid of values under several seeds.

    Args:
        file: The sweep, in YAML.
        overrides: Changes to every run's config, as key=value.
    """
    print_report(sweep(file, overrides, **options.keywords()), options.json)
