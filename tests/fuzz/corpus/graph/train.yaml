#!densify.density=2
version: 1
extends: train.yaml
params: {data: capture, steps: 200}
nodes:
  raster-fwd: {features: {depth: project.depth}}
  fused-adam: {lr: {means: 1e-4}}
  results: null
