# The stages that made pretrained/hanabi-partner-2p-v2, after hanabi/strangers-2p in runs/strangers-2p
# `hanalab list` recommends this config.
version: 3
extends: hanabi/partner-2p
start_from: pretrained/hanabi-partner-2p
evaluation:
  games: 2500
  against: [believer, casual, hgroup, piers, self]
stages:
  # It meets believers.
  - seed: 1
    budget: {steps: 16e6}
    partners:
      - believer,weight=6
      - casual,weight=3
      - hgroup,weight=1.5
      - piers,weight=1.5
      - iggi,weight=0.5
      - self,weight=3.5
    optimizer: {learning_rate: 1.5e-3, muon_learning_rate: 0.005, schedule: {end: 0.7}}
    ppo: {entropy: {end: 0.025}, bomb_cost: {start: 0.6}}
  # Learnt conventions join them.
  - seed: 2
    budget: {steps: 30e6}
    partners:
      - believer,weight=7
      - runs/strangers-2p,weight=4
      - casual,weight=3
      - hgroup,weight=1.5
      - piers,weight=1.5
      - iggi,weight=0.5
      - self,weight=2.5
    optimizer: {learning_rate: 1.2e-3, muon_learning_rate: 0.004, schedule: {end: 0.3}}
    ppo: {entropy: {start: 0.025, end: 0.01}, bomb_cost: 1}
  # The plainest believers, who forgive the least, count for more.
  - seed: 3
    budget: {steps: 16e6}
    partners:
      - believer,weight=2
      - believer,doubts=never,deduces=false,chatter=99,saves=false,careful=true,eager=false,weight=4
      - believer,signal=any,reading=all,doubts=never,deduces=false,chatter=99,saves=false,weight=3
      - runs/strangers-2p,weight=3
      - casual,weight=2.5
      - hgroup
      - piers,weight=1.5
      - self,weight=3
    optimizer: {learning_rate: 7e-4, muon_learning_rate: 0.0022}
    ppo: {gae_lambda: 0.92, entropy: {start: 0.012, end: 0.003}, bomb_cost: 1}
