"""`hanalab play`"""

from experiments.api.play import play
from experiments.cli.commands import command_for

command = command_for(play, None)
