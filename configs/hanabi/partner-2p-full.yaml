# The three stages that made pretrained/hanabi-partner-2p
version: 3
extends: hanabi/partner-2p
stages:
  - budget: {steps: 40e6}
  # The last two win back its self-play score.
  - budget: {steps: 9e6}
    partners: ["casual,weight=3", "hgroup,weight=2.5", "piers,weight=2.5", "self,weight=7"]
    optimizer: {learning_rate: 7e-4, muon_learning_rate: 0.002}
    ppo: {entropy: {start: 0.012, end: 0.004}, bomb_cost: 1}
  - budget: {steps: 7e6}
    partners: ["casual,weight=3", "hgroup,weight=1.5", "piers,weight=6", "self,weight=5.5"]
    optimizer: {learning_rate: 7e-4, muon_learning_rate: 0.002}
    ppo: {entropy: {start: 0.012, end: 0.004}, bomb_cost: 1}
