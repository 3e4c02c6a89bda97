# The lever game of the Other-Play paper, in seconds
version: 3
extends: toy/matrix
game: levers
