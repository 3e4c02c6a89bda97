# MAPPO with an LSTM
version: 3
extends: hanabi-small/mappo
network:
  memory: plain
