# Off-Belief Learning, level 1, on the full game
# `hanalab list` recommends this config.
version: 3
extends: hanabi/zero-shot
budget:
  steps: 3e6
network:
  width: 64
optimizer:
  learning_rate: 4e-3
  muon_learning_rate: 0.015
ppo:
  gae_lambda: 0.8
  entropy: {start: 0.08, end: 0.01, geometric: true}
  privileged_critic: false
  aux_coef: 0
  bomb_cost: {start: 0, end: 1, after: 0.15, until: 0.75}
off_belief:
  level: 1
