# The second stage of pretrained/hanabi-2p-v2, after runs/2p-opening
version: 3
extends: hanabi/3p-long-v2
rules:
  players: 2
start_from: runs/2p-opening
ppo:
  entropy: {start: 0.09, end: 0.006, geometric: true}
  bomb_cost: {start: 0.2, end: 1, after: 0, until: 0.8}
