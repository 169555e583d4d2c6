# Logs the median opacity with a plug-in, which README.md says how to build.
version: 1
extends: train.yaml
nodes:
  median: {use: median-opacity, logits: splats.opacity_logits, when: {every: 10%}}
