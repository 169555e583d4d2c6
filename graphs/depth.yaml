# train.yaml, supervised by the capture's depth maps too:  graphrun depth.yaml data=DIR out=DIR
version: 1
extends: train.yaml
nodes:
  raster-fwd: {features: {depth: project.depth}}
  depth-loss: {use: depth-loss, render: raster-fwd.depth, target: scene.depth, weight: "decay(1, 0.01)"}
