# Pulls the rendered depth towards the points that structure from motion saw in each view.
version: 1
extends: train.yaml
params:
  depth_weight: 0.01
nodes:
  scene:      {observe: true}
  raster-fwd: {features: {depth: project.depth}}
  depth-loss: {use: sparse-depth-loss, depth: raster-fwd.depth, alpha: raster-fwd.alpha,
               observations: scene.observations, photo: scene.image, weight: depth_weight * scene.scale}
