# Trains 3D Gaussian splats on a capture:  graphrun train.yaml data=DIR out=DIR
version: 1
params:
  data: null           # the capture; without it, the built-in sample scene
  out: null            # the results' folder; without it, a new one under runs/
  overwrite: false
  export: null         # beside splats.ply: spz, splat or compressed.ply, or several with commas
  steps: "if(given(data), 30000, 500)"
  downscale: 1
  masks: null          # a folder of masks, in which black means ignore, or none; without it, the capture's own
  alpha: transparent   # what a photo's own alpha means: transparent or ignore
  test_every: null     # holds out every Nth view; 0: none; without it, the capture's own split or every 8th
  start: auto          # the first splats: points, depth, stereo or random; auto takes the first there is
  model: null          # a model or a point cloud to start from instead
  spz_axes: null       # rdf: an SPZ model or export has PLY's axes
  max_splats: null
  batch: 1             # views to one update
  antialiased: optional(splats.antialiased)  # as the model says, and else false
  background: null     # such as white or "#87ceeb"; without it, the model's, or black
  seed: 0
  deterministic: false # the same bits every run
  resume: false        # carries on from the newest checkpoint in `out`
  checkpoint_every: null  # steps; without it, every three minutes
  max_vram: null       # such as 2G: streams the photos, and then stops growing, to stay within it
  view: false          # serves a page that shows the training
require:
  scene.views > 0: no view is left to train on; set test_every=0, or add photos
nodes:
  scene:      {use: dataset, path: $data, downscale: $downscale, masks: $masks, alpha: $alpha,
               test_every: $test_every, start: $start, model: $model, spz_axes: $spz_axes}
  splats:     {use: splats, points: scene.points, model: $model, cloud: scene.points, spz_axes: $spz_axes,
               frame: scene.frame, max_splats: $max_splats}
  behind:     {use: colour, value: $background, otherwise: optional(splats.background)}
  project:    {use: project, splats: splats, view: scene, antialiased: $antialiased,
               sh_degree: "if(given(model) and splats.trained, 3, min(30 * step // steps, 3))"}
  cull:       {use: cull, projected: project}
  sort:       {use: sort, pairs: cull}
  raster-fwd: {use: raster-fwd, tiles: sort, features: {rgb: project.rgb}}
  loss:       {use: loss, render: raster-fwd.rgb, alpha: raster-fwd.alpha, target: scene.image, view: scene,
               background: behind, ssim_weight: 0.2}
  raster-bwd: {use: raster-bwd, forward: raster-fwd}
  fused-adam: {use: fused-adam, forward: project, batch: $batch, lazy: true,
               lr: {means: "decay(1.6e-4, 1.6e-6) * scene.scale"}}
  densify:    {use: densify, optimizer: fused-adam, scale: scene.scale, max_splats: $max_splats,
               from: 2%, until: 50%, threshold: 2e-4}
  results:    {use: results, scene: scene, forward: project, loss: loss.value, psnr: optional(loss.psnr), out: $out,
               overwrite: $overwrite, export: $export, resume: $resume, checkpoint_every: $checkpoint_every,
               background: behind, spz_axes: $spz_axes}
  viewer:     {use: viewer, when: $view, scene: scene, forward: project, loss: results.loss, psnr: results.psnr,
               save: "${results.folder}/splats.saved.ply", history: "${results.folder}/metrics.csv", background: behind}
