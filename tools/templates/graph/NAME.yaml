# train.yaml with your changes. Mappings merge with its own, and null removes a node or a setting.
version: 1
extends: train.yaml
params:
  ssim_weight: 0.2  # a parameter of your own: ssim_weight=0.5 on the command line sets it
nodes:
  loss:    {ssim_weight: $ssim_weight}
  densify: {density: 1, until: 70%}
  ssim:    {use: log, name: ssim, value: loss.ssim, when: {every: 10%}}
