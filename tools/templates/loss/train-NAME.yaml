# train.yaml with one more loss, whose kernel is NAME.slang.
version: 1
extends: train.yaml
nodes:
  extra-loss: {use: NAME, render: raster-fwd.rgb, target: scene.image, weight: 1}
