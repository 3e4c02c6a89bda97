# Five members that each find a lever of their own, by CoMeDi
version: 2
game: levers
seed: 0
budget:
  steps: 2e5
evaluation:
  games: 100
precision: float32
population:
  size: 5
methods:
  comedi: {alpha: 4, cross_play: 0.5, mixed_play: 0}  # Nobody sees a lever, so none can take over.
network:
  kind: mlp
  width: 32
  depth: 1
optimizer:
  learning_rate: 1e-2
  muon: false
ppo:
  num_envs: 256
  num_steps: 2
  minibatch: 512
  gamma: 1
  gae_lambda: 1
  value_scale: 10
