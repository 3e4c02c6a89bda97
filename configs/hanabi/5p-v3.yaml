# The stages that made pretrained/hanabi-5p-v3 from its v2
# `hanalab list` recommends this config.
version: 3
extends: hanabi/5p-long-v2
encoding: counted_cards
start_from: pretrained/hanabi-5p-v2
stages:
  - seed: 1
    budget: {steps: 210e6}
    optimizer: {learning_rate: 1.2e-3, muon_learning_rate: 0.004, schedule: {after: 0}}
    ppo:
      num_steps: 64
      minibatch: 4096
      gae_lambda: 0.88
      entropy: {start: 0.035, end: 0.005}
      bomb_cost: 1
  # Larger batches, lower learning rates and a higher GAE lambda.
  - seed: 2
    budget: {steps: 15e6}
    optimizer: {learning_rate: 2.5e-4, muon_learning_rate: 0.001}
    ppo: {num_steps: 128, minibatch: 8192, gae_lambda: 0.95, entropy: 0.002, bomb_cost: 1}
