# The Simplified Action Decoder, on top of value decomposition
version: 3
extends: hanabi-small/vdn
network:
  sad: true
