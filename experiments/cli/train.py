"""`hanalab train`"""

from pathlib import Path

from experiments.api.train import train
from experiments.cli.options import AsJson
from experiments.cli.output import print_evaluation, print_json


def command(
    config: str,
    /,
    *overrides: str,
    out: Path | None = None,
    resume: bool = False,
    json: AsJson = False,
) -> None:
    """Train an agent by self-play.

    Args:
        config: A YAML file, or the name of a shipped config such as hanabi/quick.
        overrides: Changes to the config, as key=value.
        out: The run folder; by default a new one under runs/.
        resume: Continue the run in that folder from its checkpoint, if it has one.
    """
    run = train(config, overrides, out=out, resume=resume)
    if json:
        print_json(dict(run))
    else:
        scores = run.evaluation
        steps, seconds = scores.pop("steps"), scores.pop("seconds")
        print(f"trained {run} on {steps:,} steps in {seconds:.0f} s")
        print_evaluation(scores)
