"""`hanalab review`"""

from experiments.api.review import review
from experiments.cli.commands import command_for
from experiments.cli.output import print_tables
from experiments.training.progress import counting

command = command_for(review, print_tables, progress=counting("moves", seconds_between_lines=3))
