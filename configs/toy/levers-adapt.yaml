# Finding out a partner's lever in the first of two games; add partners=AGENTS
version: 3
extends: toy/levers
budget:
  steps: 5e4
episode:
  games: 2
network:
  memory: plain
optimizer:
  muon: true
  muon_learning_rate: 0.05
ppo:
  num_envs: 200
  num_steps: 4
  minibatch: 200
  epochs: 2
  entropy: 0.1
