# The last stage of pretrained/hanabi-2p-v2, with a higher GAE lambda, after runs/2p-finish
version: 2
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 2
budget:
  steps: 17e6
start_from: runs/2p-finish
network:
  kind: per_card
  width: 192
  depth: 3
optimizer:
  learning_rate: 2.5e-4
  muon_learning_rate: 0.001
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_steps: 128
  minibatch: 8192
  subsample: 0.3125
  gamma: 0.999
  gae_lambda: 0.95
  entropy: 0.002
  value_scale: 10
  bomb_cost: 1
