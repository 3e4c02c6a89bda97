# A best response to a pool of bots
version: 3
extends: hanabi-small/mappo
partners: [iggi, piers, van-den-bergh]
evaluation:
  against: piers
