# Densifies where the pixels' absolute gradients are large, even if they cancel.
version: 1
extends: adc.yaml
nodes:
  densify: {screen_gradients: raster-bwd.absolute_gradients, threshold: 8e-4}
