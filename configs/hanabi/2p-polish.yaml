# The last stage of pretrained/hanabi-2p-v2, with a higher GAE lambda, after runs/2p-finish
version: 3
extends: hanabi/2p-finish
seed: 2
budget:
  steps: 17e6
start_from: runs/2p-finish
optimizer:
  learning_rate: 2.5e-4
  muon_learning_rate: 0.001
ppo:
  gae_lambda: 0.95
  entropy: 0.002
