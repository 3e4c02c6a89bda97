# VDN with R2D2, the learner of the Hanabi papers
version: 3
game: hanabi
rules:
  preset: small
encoding: canonical
budget:
  steps: 5e5
network:
  kind: mlp
  width: 96
  layer_norm: true
optimizer:
  learning_rate: 2e-3
  max_gradient_norm: 5
algorithm: r2d2
r2d2:
  vdn: true
  num_envs: 256
  max_moves: 40
  epsilon: 0.2
  epsilon_spread: 2
  value_scale: 2
  gradient_steps: 8
  target_period: 16
  capacity: 4096
  learning_starts: 256
  bomb_cost: {start: 0, end: 0.5, after: 0.15, until: 0.65}
