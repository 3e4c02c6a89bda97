# The run behind pretrained/hanamikoji-v2
version: 2
game: hanamikoji
encoding: counts_and_legal
seed: 0
budget:
  steps: 32e6
evaluation:
  against: pretrained/hanamikoji
network:
  kind: afterstates
  width: 48
  depth: 2
  critic_width: 64
optimizer:
  learning_rate: 4e-3
  muon_learning_rate: 0.008
  schedule: {start: 1, end: 0, after: 0.05}
algorithm: qpg
qpg:
  num_envs: 256
  num_steps: 24
  minibatch: 1024
  gamma: 1
  gae_lambda: 0.6
  entropy: {start: 0.03, end: 0.006, geometric: true}
  epsilon: {start: 0.2, end: 0.05}
