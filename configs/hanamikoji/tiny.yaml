# Close to an equilibrium of the smallest game, which `hanalab exploit` measures exactly
version: 3
extends: hanamikoji/quick
rules:
  preset: tiny
budget:
  steps: 1.2e6
evaluation:
  against: equilibrium
network:
  width: 32
optimizer:
  learning_rate: 5e-3
ppo:
  num_steps: 6
  minibatch: 768
  # The critic comes to foresee every result. Normalising what is left would drown the entropy.
  normalize_advantages: false
  entropy: {start: 0.05, end: 0.01}
