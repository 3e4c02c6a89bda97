# Value decomposition: Q-learning on the sum over the seats
version: 3
extends: hanabi-small/iql
q:
  vdn: true
