"""Configs, runs, evaluation, benchmarks and the `hanalab` command."""
