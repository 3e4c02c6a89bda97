# The two stages that made pretrained/hanabi-4p-v2
version: 3
extends: hanabi/4p-long-v2
stages:
  - budget: {steps: 200e6}
  # Larger batches, lower learning rates and a higher GAE lambda.
  - seed: 1
    budget: {steps: 13e6}
    optimizer: {learning_rate: 2.5e-4, muon_learning_rate: 0.001}
    ppo: {num_steps: 128, minibatch: 8192, gae_lambda: 0.95, entropy: 0.002, bomb_cost: 1}
