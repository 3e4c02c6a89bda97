# Close to an equilibrium of a game that needs mixing, which `hanalab exploit` measures exactly
version: 2
game: hanamikoji
rules:
  preset: small
encoding: counts_and_legal
seed: 0
budget:
  steps: 4e6
evaluation:
  against: equilibrium
network:
  kind: afterstates
  width: 48
  depth: 2
  critic_width: 48
optimizer:
  learning_rate: 4e-3
  muon_learning_rate: 0.008
  schedule: {start: 1, end: 0, after: 0.05}
algorithm: qpg
qpg:
  num_envs: 512
  num_steps: 8
  minibatch: 1024
  gamma: 1
  gae_lambda: 0.6
  entropy: {start: 0.08, end: 0.025, geometric: true}
  epsilon: {start: 0.3, end: 0.02}
