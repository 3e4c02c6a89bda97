# The second stage of pretrained/hanabi-partner-2p, after hanabi/partner-2p in runs/partner-2p
version: 3
extends: hanabi/partner-2p
budget:
  steps: 9e6
start_from: runs/partner-2p
partners:
  - casual,weight=3
  - hgroup,weight=2.5
  - piers,weight=2.5
  - self,weight=7
optimizer:
  learning_rate: 7e-4
  muon_learning_rate: 0.002
ppo:
  entropy: {start: 0.012, end: 0.004, geometric: true}
  bomb_cost: 1
