# The stages that made pretrained/hanabi-partner-3p-v2, after hanabi/strangers-3p in runs/strangers-3p
version: 3
extends: hanabi/partner-3p
start_from: pretrained/hanabi-partner-3p
evaluation:
  games: 2500
  against: [believer, casual, hgroup, piers, self]
stages:
  # It meets believers and learnt conventions.
  - seed: 1
    budget: {steps: 14e6}
    partners:
      - believer,weight=6
      - believer,seats=1
      - runs/strangers-3p,weight=3.5
      - casual,weight=2
      - casual,seats=1
      - hgroup
      - piers
      - iggi,weight=0.5
      - self,weight=1.5
    optimizer: {learning_rate: 1.5e-3, muon_learning_rate: 0.005, schedule: {after: 0.3}}
    ppo: {entropy: {start: 0.04, end: 0.005}, bomb_cost: {start: 0.6, until: 0.4}}
  # Both believers at a table often share their habits, as friends do.
  - seed: 2
    budget: {steps: 30e6}
    partners:
      - believer,alike=true,weight=7
      - believer
      - runs/strangers-3p,weight=3
      - casual,alike=true,weight=2.5
      - casual,seats=1
      - hgroup
      - piers
      - iggi,weight=0.5
      - self,weight=1.5
    optimizer: {learning_rate: 1.2e-3, muon_learning_rate: 0.004, schedule: {after: 0.1, end: 0.3}}
    ppo: {entropy: {start: 0.025, end: 0.01}, bomb_cost: 1}
  # The plainest believers, who forgive the least, count for more.
  - seed: 3
    budget: {steps: 16e6}
    partners:
      - believer,alike=true,weight=4
      - believer,doubts=never,deduces=false,chatter=99,careful=true,eager=false,alike=true,weight=4
      - believer
      - runs/strangers-3p,weight=3
      - casual,alike=true,weight=2.5
      - casual,seats=1
      - hgroup
      - piers
      - self,weight=1.5
    optimizer: {learning_rate: 7e-4, muon_learning_rate: 0.0022, schedule: {after: 0.1}}
    ppo: {gae_lambda: 0.92, entropy: {start: 0.012, end: 0.003}, bomb_cost: 1}
