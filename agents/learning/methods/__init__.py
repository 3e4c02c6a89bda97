"""Methods that attach to any on-policy algorithm, each in one file."""
