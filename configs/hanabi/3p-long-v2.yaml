# The run that made pretrained/hanabi-3p-v2
version: 3
game: hanabi
rules:
  players: 3
encoding: rich_cards
seed: 0
budget:
  steps: 220e6
network:
  kind: per_card
  width: 192
  depth: 3
optimizer:
  learning_rate: 2e-3
  muon_learning_rate: 0.008
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_steps: 32
  minibatch: 2048
  subsample: 0.3125
  gamma: 0.999
  gae_lambda: 0.85
  entropy: {start: 0.1, end: 0.006, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0, end: 1, after: 0.02, until: 0.8}
