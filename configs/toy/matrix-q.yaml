# Tabular Q-learning on the two-step matrix game, as in the SAD paper
version: 3
game: matrix
seed: 0
budget:
  steps: 8e5
evaluation:
  games: 1000
precision: float32
network:
  kind: table
optimizer:
  learning_rate: 0.2
  muon: false
algorithm: q
q:
  num_envs: 32
  num_steps: 2
  minibatch: 64
  gamma: 1
  gae_lambda: 1
  epsilon: {start: 1, end: 0.05, until: 0.7}
