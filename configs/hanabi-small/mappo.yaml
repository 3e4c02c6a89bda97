# MAPPO: PPO with a critic that also sees the mover's hand
# `hanalab list` recommends this config.
version: 3
game: hanabi
rules:
  preset: small
encoding: canonical
budget:
  steps: 3e6
network:
  kind: mlp
  width: 96
optimizer:
  learning_rate: 3e-3
ppo:
  num_envs: 512
  minibatch: 1024
  gamma: 0.999
  gae_lambda: 0.8
  entropy: {start: 0.1, end: 0.01}
  value_scale: 4
  privileged_critic: true
  aux_coef: 0
  bomb_cost: {start: 0, end: 0.5, after: 0.15, until: 0.65}
