# Trains one cell of large.yaml: detail is added only in a box and its margin, and the rest stays coarse.
version: 1
params:
  box: null  # as x,y,z,x,y,z in the capture's coordinates; without it, everything
  margin: 0  # in the capture's units
  exposures: null  # a .npy file: each view's exposure against the coarse model, which all cells share
  learned: optional(loss.exposure.transforms)
  pull: optional(densify.screen_gradients)
nodes:
  sides: {use: box, corners: $box, frame: scene.frame}
  gate:  {map: "all(at >= float3(x0, y0, z0) - reach && at <= float3(x1, y1, z1) + reach) ? pull : float2(0)",
          when: given(pull), pull: $pull, at: project.means, reach: margin / scene.frame.unit,
          x0: sides.least.x, y0: sides.least.y, z0: sides.least.z,
          x1: sides.greatest.x, y1: sides.greatest.y, z1: sides.greatest.z}
  known: {use: read-array, when: given(exposures), path: $exposures}
  expose: {use: correct-exposure, when: given(exposures), render: loss.render, scene: scene, known: known.values}
  save:  {use: write-array, when: {phase: final, if: given(learned)}, values: $learned, folder: "${results.folder}",
          path: exposures.npy}
changes:
  loss: {render: "choose(given(exposures), expose.corrected, loss.render)"}
  "densify?": {"screen_gradients?": optional(gate.result)}
  "pacing?": {"trained?": false}  # a coarse model is only a start, which needs the full rates
