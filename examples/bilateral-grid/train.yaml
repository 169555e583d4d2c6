# Learns a grid of colour transforms for each training view, between the render and the loss.
version: 1
extends: train.yaml
params:
  smoothness: 10   # the weight of total variation
nodes:
  views:      {use: table, rows: scene.views}
  slice:      {use: slice, render: raster-fwd.rgb, table: views, view: scene.index}
  loss:       {render: slice.corrected}
  to-render:  {use: slice-bwd-render, forward: slice}
  to-grid:    {use: slice-bwd-grid, forward: slice}
  variation:  {use: total-variation, grids: slice.grids, view: scene.index, weight: $smoothness}
  # A grid's last gradient is a whole pass old, too stale to serve as momentum.
  learn:      {use: adam, values: slice.grids, row: scene.index, lr: "decay(2e-2, 2e-3)",
               adam: {beta1: 0, steps_done: step // scene.views + 1}}
  # Each view comes up once in a pass, so no grid is used twice between two anchorings.
  anchor:     {use: anchor, grids: slice.grids, when: "mod(step + 1, scene.views) == 0 or step == steps - 1"}
