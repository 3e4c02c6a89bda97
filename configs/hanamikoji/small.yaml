# Close to an equilibrium of a game that needs mixing, which `hanalab exploit` measures exactly
version: 3
extends: hanamikoji/full-v2
rules:
  preset: small
budget:
  steps: 4e6
evaluation:
  against: equilibrium
network:
  critic_width: 48
qpg:
  num_envs: 512
  num_steps: 8
  entropy: {start: 0.08, end: 0.025, geometric: true}
  epsilon: {start: 0.3, end: 0.02}
