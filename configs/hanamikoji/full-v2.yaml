# The run behind pretrained/hanamikoji-v2
version: 3
extends: hanamikoji/quick-v2
budget:
  steps: 32e6
evaluation:
  against: pretrained/hanamikoji
network:
  width: 48
  critic_width: 64
optimizer:
  learning_rate: 4e-3
  muon_learning_rate: 0.008
  schedule: {start: 1, end: 0, after: 0.05}
qpg:
  num_steps: 24
  minibatch: 1024
  gae_lambda: 0.6
  entropy: {start: 0.03, end: 0.006, geometric: true}
  epsilon: {start: 0.2, end: 0.05}
