# Q-learning on the lever game, with tiny batches whose noise lets it try every lever
version: 3
game: levers
seed: 0
budget:
  steps: 3e4
evaluation:
  games: 1000
precision: float32
network:
  kind: mlp
  width: 32
  depth: 1
  layer_norm: true
optimizer:
  learning_rate: 0.03
  muon: false
algorithm: q
q:
  num_envs: 4
  num_steps: 2
  minibatch: 8
  gamma: 1
  gae_lambda: 1
  epsilon: 0.75
