# A human proxy: a clone, refined by self-play under a KL term to it
version: 3
extends: hanabi/zero-shot
budget:
  steps: 2e6
start_from: pretrained/hanabi-clone-2p
network:
  memory: plain
optimizer:
  learning_rate: 1e-3
  muon_learning_rate: 0.003
  schedule: {start: 1, end: 0, after: 0.3}
ppo:
  num_envs: 256
  num_steps: 32
  entropy: 0
  bomb_cost: {start: 0.3, end: 1, after: 0, until: 0.5}
losses:
  kl: {agent: pretrained/hanabi-clone-2p, coef: 0.25}
