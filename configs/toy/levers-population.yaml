# Five members that each find a lever of their own, by CoMeDi
version: 3
extends: toy/levers
budget:
  steps: 2.5e5
population:
  size: 5
methods:
  comedi: {alpha: 4, cross_play: 0.5, mixed_play: 0}  # Nobody sees a lever, so none can take over.
