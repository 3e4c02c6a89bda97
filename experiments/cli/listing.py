"""`hanalab list`"""

from experiments.api.listing import listing
from experiments.cli.options import AsJson
from experiments.cli.output import print_json, print_table


def command(*, json: AsJson = False) -> None:
    """Show all that has a name, with its options."""
    if json:
        print_json(listing())
        return
    for table in listing().tables():
        print_table(*table)
