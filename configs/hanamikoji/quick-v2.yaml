# A strong agent for the full game in a few minutes
# `hanalab list` recommends this config.
version: 3
game: hanamikoji
encoding: counts_and_legal
seed: 0
budget:
  steps: 1.5e6
evaluation:
  against: greedy
network:
  kind: afterstates
  width: 32
  depth: 2
  critic_width: 32
optimizer:
  learning_rate: 6e-3
  muon_learning_rate: 0.015
  schedule: {start: 1, end: 0, after: 0.2}
algorithm: qpg
qpg:
  num_envs: 256
  num_steps: 12
  minibatch: 512
  gamma: 1
  gae_lambda: 0.7
  entropy: {start: 0.04, end: 0.008, geometric: true}
