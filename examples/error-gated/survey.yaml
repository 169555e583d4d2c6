# Renders some training views, all different, and finds the splats under their worst pixels.
version: 1
params:
  forward: required    # the `project` node of training
  scene: required
  background: null
  views: required
  threshold: required  # flags a pixel; 0 is the view's least error and 1 its greatest
require:
  views >= 1: a survey needs at least one view
nodes:
  each:
    repeat: $views
    nodes:
      project: {use: project, splats: $forward.splats, view: $scene,
                sh_degree: $forward.sh_degree, antialiased: $forward.antialiased}
      cull:    {use: cull, projected: project}
      sort:    {use: sort, pairs: cull}
      raster:  {use: raster-fwd, tiles: sort, features: {rgb: project.rgb}}
      cover:   {use: backdrop, render: raster.rgb, alpha: raster.alpha, photo: $scene.image, view: $scene,
                background: $background, random: false, trains: false}
      compare: {use: compare-images, render: cover.covered_render, target: cover.covered_photo}
      error:   {map: "photo.alpha * dot(abs(render - photo.rgb), float3(1.0 / 3))", type: float, import: capture,
                render: cover.covered_render, photo: cover.covered_photo}
      range:   {use: reduce, values: error.result}
      tally:   {use: count-flagged, forward: raster, errors: error.result, view_loss: compare.loss,
                limit: range.min + threshold * (range.max - range.min)}
outputs:
  flagged: each.tally.flagged
  blame: each.tally.blame
