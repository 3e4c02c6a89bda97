# For `hanalab reproduce`: a grounded policy that any run finds, and a level of reasoning above it
version: 1
title: Off-Belief Learning (Hu et al. 2021)

laptop:
  note: Hanabi here is the small game, whose best score is 10.
  config: hanabi-small/off-belief
  seeds: 3
  crossplay: 5000
  arms:
    level-1: {}
    level-2:
      set: {off_belief: {level: 2, previous: $level-1}, start_from: $level-1}

paper:
  note: >
    not run by this project. The width, learning rate, discount, range of epsilon and strict scoring
    are those of the authors' code. These depart from it: PQN in the place of R2D2, a one-layer
    LSTM, raw card knowledge in the place of V0 beliefs, Adam's epsilon and beta 2, an epsilon fixed
    for each row of the batch, a belief model that reweighs 16 deals, and the budget.
  config: hanabi-small/iql
  seeds: 5
  crossplay: 5000
  set:
    rules.preset: full
    budget.steps: 6.5e9
    network: {width: 512, memory: public_private}
    optimizer: {learning_rate: 6.25e-5, muon: false, max_gradient_norm: 5, schedule: 1}
    q: {games: 6400, turns: 80, minibatch: 10240, discount: 0.999, value_scale: 10, bomb_cost: 1}
    q.epsilon: 0.1
    q.epsilon_spread: 7
  arms:
    level-1:
      set: {off_belief.level: 1}
    level-2:
      set: {off_belief: {level: 2, previous: $level-1}, start_from: $level-1}
    level-3:
      set: {off_belief: {level: 3, previous: $level-2}, start_from: $level-2}
    level-4:
      set: {off_belief: {level: 4, previous: $level-3}, start_from: $level-3}

published:
  - name: Level 1
    self_play: 20.92
    cross_play: 20.90
    source: facebookresearch/off-belief-learning, pyhanabi/README.md
    confirmed: true
  - name: Level 4
    self_play: 24.10
    cross_play: 23.76
    source: arXiv 2103.04000
    confirmed: false

findings:
  - claim: Level 1's cross-play is within 0.3 of its self-play
    check: [level-1.gap <= 0.3, level-1.gap >= -0.3]
  - claim: Level 2 scores higher
    check: level-2.self_play > level-1.self_play
  - claim: It does so with strangers too
    check: level-2.cross_play > level-1.cross_play
