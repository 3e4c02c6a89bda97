# The README's run
