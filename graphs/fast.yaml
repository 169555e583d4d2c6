# train.yaml at a low effort:  graphrun fast.yaml data=DIR out=DIR
version: 1
extends: train.yaml
params:
  effort: 1 / 3
