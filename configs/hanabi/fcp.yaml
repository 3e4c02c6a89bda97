# Fictitious co-play: a best response to the snapshots of the runs in runs/population
version: 3
extends: hanabi/zero-shot
budget:
  steps: 20e6
network:
  memory: plain
ppo:
  num_envs: 512
  num_steps: 32
  entropy: {start: 0.1, end: 0.01, geometric: true}
  bomb_cost: {start: 0, end: 1, after: 0.1, until: 0.6}
partners: runs/population/*/snapshots/*
