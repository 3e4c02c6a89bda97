# The run behind pretrained/hanamikoji: longer than hanamikoji/quick, and less random in the end
version: 3
extends: hanamikoji/quick
threads: 1
budget:
  steps: 14e6
optimizer:
  muon_learning_rate: 0.012
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_envs: 1024
  minibatch: 2048
  entropy: {start: 0.08, end: 0.008}
