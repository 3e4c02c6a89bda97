# The Simplified Action Decoder with the auxiliary task
version: 3
extends: hanabi-small/sad
q:
  aux_coef: 1
