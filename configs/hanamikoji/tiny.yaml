# Close to an equilibrium of the smallest game, which `hanalab exploit` measures exactly
version: 2
game: hanamikoji
rules:
  preset: tiny
seed: 0
budget:
  steps: 1.2e6
checkpoint:
  seconds: 60
evaluation:
  against: equilibrium
network:
  kind: per_geisha
  width: 32
  depth: 2
optimizer:
  learning_rate: 5e-3
  muon_learning_rate: 0.015
  schedule: {start: 1, end: 0, after: 0.2}
ppo:
  num_envs: 512
  num_steps: 6
  minibatch: 768
  gamma: 1
  gae_lambda: 0.9
  # The critic comes to foresee every result. Normalising what is left would drown the entropy.
  normalize_advantages: false
  entropy: {start: 0.05, end: 0.01}
  value_weight: 1
