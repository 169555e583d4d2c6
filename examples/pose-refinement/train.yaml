# Learns a small rigid motion for each training camera, and writes the refined poses out.
version: 1
extends: train.yaml
params:
  stride: "decay(0.75, 0.05)"  # about how many pixels a view's picture moves each time it is trained on
  skipped: optional(view.stride)
  averaged: optional(view.by)
  photo_width: "scene.width * either(skipped, 1) * either(averaged, 1)"  # scene.width is that of the reduced view
nodes:
  views:      {use: table, rows: scene.views}
  refine:     {use: refine-pose, camera: scene.camera, table: views, view: scene.index}
  project:    {camera: refine.refined}
  camera-bwd: {use: camera-bwd, forward: project}
  refine-bwd: {use: refine-pose-bwd, forward: refine}
  # A row that has a gradient in one step of N moves sqrt(N) times Adam's rate for it.
  learn:      {use: adam, values: refine.motions, lr: stride / photo_width / sqrt(scene.views), weight_decay: 1e-6}
  anchor:     {use: anchor-poses, motions: refine.motions}
  export:
    when: final
    repeat: scene.views
    nodes:
      pose: {use: refine-pose, camera: scene.camera, table: views, view: scene.index, motions: refine.motions}
      save: {use: write-cameras, camera: pose.refined, lens: scene.lens, name: scene.name, frame: scene.frame,
             photo_folder: "${scene.photo_folder}", path: "${results.folder}/transforms_refined.json"}
