# For `hanalab reproduce`: independent runs that play well with each other
version: 1
title: Zero-shot coordination by a high entropy bonus (Forkel and Foerster 2025)

laptop:
  config: hanabi/zero-shot
  seeds: 5
  crossplay: 2000
  arms:
    high-entropy: {}

paper:
  note: >
    not run by this project. The entropy bonuses and λ are the paper's, and the sizes those of
    JaxMARL's IPPO. The paper's best networks are also recurrent.
  config: hanabi/quick
  seeds: 5
  crossplay: 5000
  set:
    encoding: canonical
    budget.steps: 10e9
    network: {kind: mlp, width: 512, depth: 2}
    optimizer: {learning_rate: 5e-4, muon: false, max_gradient_norm: 0.5, schedule: 1}
    ppo: {num_envs: 1024, num_steps: 128, minibatch: 32768, epochs: 4, gae_lambda: 0.9}
    ppo.privileged_critic: false
    ppo.aux_coef: 0
    ppo.bomb_cost: 1
  arms:
    usual-entropy:
      set: {ppo.entropy: 0.01}
    high-entropy:
      set: {ppo.entropy: 0.05}

published:
  - name: SAD + AUX + Other-Play
    self_play: 24.06
    cross_play: 22.12
    source: facebookresearch/hanabi_SAD, models/op_raw_data.txt
    confirmed: true
  - name: Off-Belief, level 4
    self_play: 24.10
    cross_play: 23.76
    budget: 6B to 7B steps a level
    source: arXiv 2103.04000
    confirmed: false
  - name: High-entropy IPPO
    self_play: 24.48
    cross_play: 24.45
    budget: 10B steps
    source: arXiv 2511.22581
    confirmed: false

findings:
  - claim: Independent runs reach 23 in cross-play
    check: high-entropy.cross_play >= 23
  - claim: They pass SAD + AUX + Other-Play
    check: high-entropy.cross_play > 22.12
