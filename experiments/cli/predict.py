"""`hanalab predict`"""

from experiments.api.predict import predict
from experiments.cli.commands import command_for
from experiments.cli.output import print_tables

command = command_for(predict, print_tables)
