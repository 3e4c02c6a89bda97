# The first stage of pretrained/hanabi-2p-v2, which settles its conventions
version: 3
extends: hanabi/quick-v2
budget:
  steps: 5e6
network:
  width: 192
  depth: 3
optimizer:
  schedule: {start: 1, end: 0, after: 0.5}
ppo:
  entropy: {start: 0.12, end: 0.03, after: 0, until: 1, geometric: true}
  bomb_cost: {start: 0, end: 0.5, after: 0.15, until: 1}
