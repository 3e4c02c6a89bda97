# The run that made pretrained/hanabi-partner-3p
version: 3
extends: hanabi/partner-2p
rules:
  players: 3
budget:
  steps: 12e6
start_from: pretrained/hanabi-3p
partners:
  - casual,weight=3
  - casual,seats=1,weight=2
  - hgroup
  - hgroup,seats=1
  - piers
  - iggi,weight=0.5
  - self
network:
  width: 192
