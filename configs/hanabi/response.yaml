# A quick best response on the full game; add partners=AGENT evaluation.against=AGENT
version: 3
extends: hanabi/zero-shot
budget:
  steps: 2e6
start_from: pretrained/hanabi-off-belief-2p
partners: piers
evaluation:
  against: piers
network:
  width: 64
optimizer:
  muon_learning_rate: 0.012
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  entropy: {start: 0.06, end: 0.005, geometric: true}
  bomb_cost: {start: 0.3, end: 1, after: 0, until: 0.6}
