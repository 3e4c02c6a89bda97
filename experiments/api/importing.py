"""`hanalab.import_agent`"""

import logging

from agents.outside import off_belief
from experiments.reports.outputs import PathLike, output_path
from experiments.reports.provenance import provenance
from experiments.reports.results import Result
from game_core.files import user_path

_log = logging.getLogger(__name__)


def import_agent(file: PathLike, out: PathLike | None = None) -> Result:
    """Turn published Off-Belief weights into a policy file, which then is an agent like any other.

    Args:
        file: Safetensors for JaxMARL's `OBLAgentR2D2`, such as those of `mttga/obl-r2d2-flax`.
        out: The new file; by default `NAME.policy.safetensors` in the working folder.

    Returns:
        The `agent`'s path, its `players`, `encoding` and number of `weights`, and the names of the
        arrays that were `ignored`.
    """
    source = user_path(file)
    target = output_path("out", f"{source.stem}.policy.safetensors" if out is None else out)
    assert target
    policy, ignored = off_belief.convert(source)
    policy.save(target)
    if ignored:
        _log.warning("not needed to play: %s", " ".join(ignored))
    return Result(
        agent=str(target),
        players=policy.game.players,
        encoding=policy.encoding,
        weights=sum(array.size for array in policy.weights.values()),
        ignored=ignored,
        provenance=provenance([str(file)], policy.game, None),
    )
