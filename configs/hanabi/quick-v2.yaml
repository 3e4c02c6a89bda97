# About 24 points with two players, in a few minutes
version: 3
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 24e6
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
  minibatch: 2048
  subsample: 0.3125
  gamma: 0.999
  gae_lambda: 0.85
  entropy: {start: 0.17, end: 0.01, after: 0.04, until: 0.6, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0, end: 0.5, after: 0.15, until: 0.65}
