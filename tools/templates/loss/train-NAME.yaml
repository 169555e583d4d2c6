# train.yaml with one more loss, whose kernel is NAME.slang.
version: 1
extends: train.yaml  # or fast.yaml, adc.yaml or mcmc.yaml
nodes:
  # scene.image is the photo as this step sees it, at the render's size.
  extra-loss: {use: NAME, render: raster-fwd.rgb, target: scene.image, weight: 1}
