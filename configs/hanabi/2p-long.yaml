# The run that made pretrained/hanabi-2p
version: 3
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 92e6
network:
  kind: per_card
  width: 256
  depth: 2
optimizer:
  learning_rate: 2e-3
  muon_learning_rate: 0.008
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_steps: 32
  minibatch: 4096
  gamma: 0.999
  gae_lambda: 0.85
  entropy: {start: 0.2, end: 0.006, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0, end: 0.5, after: 0.05, until: 0.4}
