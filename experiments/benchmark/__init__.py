"""Speed, as ratios between workloads that take turns in one run."""
