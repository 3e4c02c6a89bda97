# Three players in a few minutes
# `hanalab list` recommends this config.
version: 3
extends: hanabi/quick-v2
rules:
  players: 3
budget:
  steps: 15e6
ppo:
  minibatch: 4096
  gae_lambda: 0.75
  entropy: {start: 0.1, end: 0.008, after: 0, until: 1, geometric: true}
  subsample: 1
