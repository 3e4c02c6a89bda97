# Other-Play: each seat has its own names for the colours
version: 3
extends: hanabi-small/mappo
other_play: true
