"""The functions behind the commands, which `hanalab` re-exports.

Each takes agents in every form and paths as text, and returns what `--json` prints.
"""
