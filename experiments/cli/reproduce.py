"""`hanalab reproduce`"""

from experiments.api.studies import reproduce
from experiments.cli.plans import plan_command

command = plan_command(reproduce)
