# For `hanalab reproduce`: pass Rainbow on its own observations, within its 100M steps
version: 1
title: The Hanabi Challenge (Bard et al. 2020)

laptop:
  note: The network reads the raw bits, and shares its weights between the colours.
  config: hanabi/quick
  seeds: 1
  set:
    encoding: canonical
    network: {kind: per_color, width: 192}
    budget.steps: 9e6
    ppo: {num_envs: 512, minibatch: 1024, gamma: 0.995, gae_lambda: 0.7, aux_coef: 4}
    ppo.entropy.start: 0.05
  arms:
    ppo: {}

paper:
  note: not run by this project. It has the paper's limit on steps, with PPO in Rainbow's place.
  config: hanabi/quick
  seeds: 3
  set:
    encoding: canonical
    network: {kind: mlp, width: 512, depth: 2}
    budget.steps: 99.9e6  # A run ends with a whole update, a little past its budget.
  arms:
    ppo: {}

published:
  - name: Rainbow
    self_play: 20.64
    budget: 100M steps
    source: arXiv 1902.00506
    confirmed: false
  - name: ACHA
    self_play: 22.73
    budget: 20B steps
    source: arXiv 1902.00506
    confirmed: false

findings:
  - claim: PPO passes Rainbow's score in no more steps
    check: [ppo.self_play > 20.64, ppo.steps <= 100e6]
