"""`hanalab teamwork`"""

from experiments.api.teamwork import teamwork
from experiments.cli.commands import command_for
from experiments.cli.output import print_tables
from experiments.training.progress import counting

command = command_for(teamwork, print_tables, progress=counting("partners"))
