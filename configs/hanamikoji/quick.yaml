# A strong agent for the full game in a few minutes
version: 3
game: hanamikoji
seed: 0
budget:
  steps: 5e6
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
  muon_learning_rate: 0.015
  schedule: {start: 1, end: 0, after: 0.2}
ppo:
  num_envs: 512
  num_steps: 16
  minibatch: 1024
  gamma: 1
  gae_lambda: 0.9
  entropy: {start: 0.1, end: 0.03}
  value_weight: 1
