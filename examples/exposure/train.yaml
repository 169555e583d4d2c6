# Learns a 3 x 4 colour transform for each training view, between the render and the loss.
version: 1
extends: train.yaml
nodes:
  views:        {use: table, rows: scene.views}
  exposure:     {use: exposure, render: raster-fwd.rgb, table: views, view: scene.index}
  loss:         {render: exposure.corrected}
  exposure-bwd: {use: exposure-bwd, forward: exposure}
  learn:        {use: adam, values: exposure.transforms, lr: "decay(5e-3, 5e-4)", every: $batch}
  anchor:       {use: anchor, transforms: exposure.transforms}
