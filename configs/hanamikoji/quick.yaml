# A strong agent for the full game in a few minutes
version: 1
game: hanamikoji
seed: 0
budget:
  steps: 4e6
checkpoint:
  seconds: 60
evaluation:
  against: greedy
network:
  kind: per_geisha
  width: 64
  depth: 2
ppo:
  games: 512
  turns: 24
  minibatch: 1024
  discount: 1
  trace: 0.8
  entropy: {start: 0.1, end: 0.03}
  value_weight: 1
