# For `hanalab reproduce`: hints remembered by the observation, by the network, or not at all
version: 1
title: What remembering hints is worth

laptop:
  note: Hanabi here is the small game, whose best score is 10.
  config: hanabi-small/mappo
  seeds: 3
  crossplay: 0
  arms:
    knowledge: {}
    knowledge-lstm:
      set: {network.memory: plain}
    minimal:
      set: {rules.observation_type: minimal}
    minimal-lstm:
      set: {rules.observation_type: minimal, network.memory: plain}

workstation:
  note: >
    The full game, on hand-made features. Under `minimal` they show the last hint alone. The memory
    is a GRU.
  config: hanabi/zero-shot
  seeds: 3
  crossplay: 0
  set:
    budget.steps: 4e6
    network.width: 64
    optimizer: {learning_rate: 4e-3, muon_learning_rate: 0.015}
    ppo: {num_envs: 512, minibatch: 1024, gae_lambda: 0.8, entropy: {start: 0.08, end: 0.01}}
  arms:
    knowledge: {}
    knowledge-gru:
      set: {network.memory: plain}
    minimal:
      set: {rules.observation_type: minimal}
    minimal-gru:
      set: {rules.observation_type: minimal, network.memory: plain}
  findings:
    - claim: Without recurrence, remembered hints are worth over half a point
      check: knowledge.self_play > minimal.self_play + 0.5
    - claim: Recurrence wins points back
      check: minimal-gru.self_play > minimal.self_play
    - claim: It comes within 0.3 of having the hints shown
      check: minimal-gru.self_play >= knowledge-gru.self_play - 0.3
    - claim: Recurrence adds to remembered hints
      check: knowledge-gru.self_play > knowledge.self_play

paper:
  note: >
    not run by this project. No paper makes this comparison, so the observation and the settings are
    those of JaxMARL's IPPO. These depart from it: the critic is a head on the actor's layers, its
    loss is not clipped, and only the mover's step trains the policy.
  config: hanabi-small/ippo
  seeds: 3
  crossplay: 0
  set:
    rules.preset: full
    encoding: canonical_v0
    budget.steps: 10e9
    network.width: 512
    optimizer: {learning_rate: 5e-4, muon: false, max_gradient_norm: 0.5, schedule: 1}
    optimizer.beta2: 0.999
    optimizer.epsilon: 1e-5
    ppo:
      num_envs: 1024
      num_steps: 128
      minibatch: 32768
      epochs: 4
      gamma: 0.99
      gae_lambda: 0.95
      entropy: 0.01
      value_scale: 1
      bomb_cost: 1
      decentralized_critic: true
  arms:
    knowledge: {}
    knowledge-lstm:
      set: {network.memory: plain}
    minimal:
      set: {rules.observation_type: minimal}
    minimal-lstm:
      set: {rules.observation_type: minimal, network.memory: plain}

published:
  - name: JaxMARL's IPPO, with card knowledge
    self_play: 24.18
    budget: 10B steps
    source: arXiv 2311.10090
    confirmed: false

findings:
  - claim: Without recurrence, remembered hints are worth points
    check: knowledge.self_play > minimal.self_play
  - claim: Recurrence wins points back
    check: minimal-lstm.self_play > minimal.self_play
  - claim: It comes within 0.3 of having the hints shown
    check: minimal-lstm.self_play >= knowledge-lstm.self_play - 0.3
  - claim: Recurrence adds to remembered hints
    check: knowledge-lstm.self_play > knowledge.self_play
