# Self-play, drawn to the convention of a bot by a KL term
version: 3
extends: hanabi/zero-shot
budget:
  steps: 4e6
network:
  width: 64
optimizer:
  learning_rate: 4e-3
  muon_learning_rate: 0.015
ppo:
  num_envs: 512
  gae_lambda: 0.8
  entropy: {start: 0.05, end: 0.005, geometric: true}
  bomb_cost: {start: 0, end: 1, after: 0.15, until: 0.65}
losses:
  kl:
    agent: casual,signal=color,reading=newest,discards=oldest_unhinted,certainty=1,wary=true,careful=true,saves=true,counts=true,chatter=8,slips=0,forgetting=0
    coef: 0.03
