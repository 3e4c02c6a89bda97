# Independent PPO: the critic sees only what the mover does
version: 3
extends: hanabi-small/mappo
ppo:
  privileged_critic: false
