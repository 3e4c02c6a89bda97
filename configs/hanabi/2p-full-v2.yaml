# The four stages that made pretrained/hanabi-2p-v2
version: 3
extends: hanabi/3p-long-v2
rules:
  players: 2
stages:
  # A short run settles the conventions.
  - budget: {steps: 5e6}
    optimizer:
      learning_rate: 4e-3
      muon_learning_rate: 0.015
      schedule: {after: 0.5}
    ppo:
      num_envs: 2048
      num_steps: 16
      entropy: {start: 0.12, end: 0.03}
      bomb_cost: {end: 0.5, after: 0.15, until: 1}
  - budget: {steps: 220e6}
    ppo:
      entropy: {start: 0.09}
      bomb_cost: {start: 0.2, after: 0}
  # Larger batches, and lower learning rates.
  - seed: 1
    budget: {steps: 70e6}
    optimizer: {learning_rate: 5e-4, muon_learning_rate: 0.002}
    ppo: {num_steps: 128, minibatch: 8192, entropy: {start: 0.012, end: 0.004}, bomb_cost: 1}
  # A higher GAE lambda.
  - seed: 2
    budget: {steps: 17e6}
    optimizer: {learning_rate: 2.5e-4, muon_learning_rate: 0.001}
    ppo: {num_steps: 128, minibatch: 8192, gae_lambda: 0.95, entropy: 0.002, bomb_cost: 1}
