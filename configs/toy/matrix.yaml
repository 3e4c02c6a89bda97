# The two-step matrix game of the BAD and SAD papers, in seconds
# `hanalab list` recommends this config.
version: 3
game: matrix
seed: 0
budget:
  steps: 1e5
evaluation:
  games: 1000
precision: float32
network:
  kind: mlp
  width: 32
  depth: 1
optimizer:
  learning_rate: 1e-2
  muon: false
ppo:
  num_envs: 256
  num_steps: 2
  minibatch: 512
  gamma: 1
  gae_lambda: 1
  value_scale: 10
