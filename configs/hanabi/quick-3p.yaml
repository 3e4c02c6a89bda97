# Three players in a few minutes
version: 2
game: hanabi
rules:
  players: 3
encoding: rich_cards
seed: 0
budget:
  steps: 15e6
network:
  kind: per_card
  width: 128
  depth: 2
optimizer:
  learning_rate: 4e-3
  muon_learning_rate: 0.015
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_envs: 2048
  minibatch: 4096
  gamma: 0.999
  gae_lambda: 0.75
  entropy: {start: 0.1, end: 0.008, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0, end: 0.5, after: 0.15, until: 0.65}
