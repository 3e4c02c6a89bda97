# The run behind pretrained/hanamikoji: longer than hanamikoji/quick, and less random in the end
version: 2
game: hanamikoji
seed: 0
threads: 1
budget:
  steps: 14e6
checkpoint:
  seconds: 60
evaluation:
  against: greedy
network:
  kind: per_geisha
  width: 64
  depth: 2
optimizer:
  learning_rate: 3e-3
  muon_learning_rate: 0.012
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_envs: 1024
  num_steps: 16
  minibatch: 2048
  gamma: 1
  gae_lambda: 0.9
  entropy: {start: 0.08, end: 0.008}
  value_weight: 1
