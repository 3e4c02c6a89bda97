# Independent Q-learning
version: 3
game: hanabi
rules:
  preset: small
encoding: canonical
budget:
  steps: 3e6
network:
  kind: mlp
  width: 96
  layer_norm: true
optimizer:
  learning_rate: 3e-3
algorithm: q
q:
  num_envs: 512
  num_steps: 8
  minibatch: 1024
  gamma: 0.999
  gae_lambda: 0.5
  epsilon: 0.2
  epsilon_spread: 2
  value_scale: 4
  bomb_cost: {start: 0, end: 0.5, after: 0.15, until: 0.65}
