# VDN with R2D2 on the full game: about 20 points in three minutes
# `hanalab list` recommends this config.
version: 3
game: hanabi
rules:
  players: 2
encoding: named_cards
seed: 0
budget:
  steps: 1e6
network:
  kind: per_card
  width: 64
  depth: 2
optimizer:
  learning_rate: 3e-3
  max_gradient_norm: 5
  schedule: {start: 1, end: 0, after: 0.3}
algorithm: r2d2
r2d2:
  max_moves: 80
  vdn: true
  num_envs: 256
  gradient_steps: 12
  batch_size: 32
  capacity: 1024
  learning_starts: 256
  target_period: 6
  gamma: 0.97
  epsilon: 0.1
  epsilon_spread: 1
  value_scale: 2
  bomb_cost: 0
losses:
  own_hand: {coef: 1}
