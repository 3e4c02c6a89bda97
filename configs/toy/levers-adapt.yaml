# Finding out a partner's lever in the first of two games; add partners=RUN of toy/levers-population
version: 3
extends: toy/levers
budget:
  steps: 1e5
episode:
  games: 2
network:
  memory: plain
ppo:
  num_steps: 4
  entropy: {start: 0.3, end: 0.02}
