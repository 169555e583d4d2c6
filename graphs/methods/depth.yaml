# Pulls the rendered depth towards the capture's depth maps.
version: 1
params:
  weight: "decay(1, 0.01)"
  render: raster-fwd.depth
  target: optional(scene.depth)  # 0 where there is no reading
require:
  given(target): the capture has no depth maps; name their folder with scene.depth_folder=DIR
nodes:
  compare: {use: depth-loss, render: $render, target: $target, weight: $weight}
changes:
  raster-fwd: {features: {depth: project.depth}}
outputs:
  value: compare.value  # the weighted loss
