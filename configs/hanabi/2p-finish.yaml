# The third stage of pretrained/hanabi-2p-v2, with larger batches, after runs/2p-long-v2
version: 2
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 1
budget:
  steps: 70e6
start_from: runs/2p-long-v2
network:
  kind: per_card
  width: 192
  depth: 3
optimizer:
  learning_rate: 5e-4
  muon_learning_rate: 0.002
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_steps: 128
  minibatch: 8192
  subsample: 0.3125
  gamma: 0.999
  gae_lambda: 0.85
  entropy: {start: 0.012, end: 0.004, geometric: true}
  value_scale: 10
  bomb_cost: 1
