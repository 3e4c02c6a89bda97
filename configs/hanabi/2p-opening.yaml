# The first stage of pretrained/hanabi-2p-v2, which settles its conventions
version: 2
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 5e6
network:
  kind: per_card
  width: 192
  depth: 3
optimizer:
  learning_rate: 4e-3
  muon_learning_rate: 0.015
  schedule: {start: 1, end: 0, after: 0.5}
ppo:
  num_envs: 2048
  minibatch: 2048
  subsample: 0.3125
  gamma: 0.999
  gae_lambda: 0.85
  entropy: {start: 0.12, end: 0.03, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0, end: 0.5, after: 0.15}
