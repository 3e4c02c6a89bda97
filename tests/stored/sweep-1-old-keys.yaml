version: 1
config: toy/levers
seeds: 1
set:
  ppo: {games: 8}
  partners: [random, forgetful:random,rate=0.5]
grid:
  ppo.discount: [0.5]
