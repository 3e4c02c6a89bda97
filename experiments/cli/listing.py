"""`hanalab list`"""

from experiments.api.listing import listing
from experiments.cli.commands import command_for
from experiments.cli.output import print_tables

command = command_for(listing, print_tables)
