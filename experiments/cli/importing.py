"""`hanalab import`"""

from pathlib import Path

from experiments.api.importing import import_agent
from experiments.cli.options import AsJson
from experiments.cli.output import print_json, printable


def command(file: Path, /, *, out: Path | None = None, json: AsJson = False) -> None:
    """Turn published Off-Belief weights into a policy file.

    Args:
        file: Safetensors for JaxMARL's OBLAgentR2D2, such as those of mttga/obl-r2d2-flax.
        out: The new file; by default NAME.policy.safetensors in the working folder.
    """
    result = import_agent(file, out)
    if json:
        print_json(result)
        return
    print(printable("wrote {agent}: {weights:,} weights, {players} players".format_map(result)))
    if result["ignored"]:
        print(printable(f"not needed to play: {' '.join(result['ignored'])}"))
