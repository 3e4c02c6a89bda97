# The third stage of pretrained/hanabi-2p-v2, with larger batches, after runs/2p-long-v2
version: 3
extends: hanabi/2p-long-v2
seed: 1
budget:
  steps: 70e6
start_from: runs/2p-long-v2
optimizer:
  learning_rate: 5e-4
  muon_learning_rate: 0.002
ppo:
  num_steps: 128
  minibatch: 8192
  entropy: {start: 0.012, end: 0.004, geometric: true}
  bomb_cost: 1
