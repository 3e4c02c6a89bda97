# The run that made pretrained/hanabi-partner-3p-v2, after hanabi/strangers-3p in runs/strangers-3p
version: 3
extends: hanabi/partner-3p
seed: 1
budget:
  steps: 14e6
start_from: pretrained/hanabi-partner-3p
partners:
  - believer,weight=6
  - believer,seats=1
  - runs/strangers-3p,weight=3.5
  - casual,weight=2
  - casual,seats=1
  - hgroup
  - piers
  - iggi,weight=0.5
  - self,weight=1.5
evaluation:
  against: [believer, casual, hgroup, piers, self]
optimizer:
  learning_rate: 1.5e-3
  muon_learning_rate: 0.005
  schedule: {after: 0.3}
ppo:
  entropy: {start: 0.04, end: 0.005}
  bomb_cost: {start: 0.6, until: 0.4}
