"""`hanalab sweep`"""

from experiments.api.studies import sweep
from experiments.cli.plans import plan_command

command = plan_command(sweep)
