# Three players
version: 3
extends: hanabi/quick
rules:
  players: 3
budget:
  steps: 12e6
ppo:
  entropy: {start: 0.05, end: 0.002}
