"""`hanalab reproduce`"""

from experiments.api.studies import reproduce
from experiments.cli.plans import WHOLE_PLAN, PlanOptions, print_report
from experiments.studies.files import SizeName


def command(
    study: str, /, *overrides: str, size: SizeName = "laptop", options: PlanOptions = WHOLE_PLAN
) -> None:
    """Run a study, and report it beside the published figures.

    Args:
        study: A YAML file, or a name such as other-play; `hanalab list` shows them.
        overrides: Changes to every run's config, as key=value.
        size: Which of the study's sizes to run.
    """
    print_report(reproduce(study, overrides, size=size, **options.keywords()), options.json)
