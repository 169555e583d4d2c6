# Part of large.yaml: writes a share of the joined model and of its tiles, and scores a share of the test views.
version: 1
params:
  store: required  # the folder of the cropped cells
  cells: required  # their number
  out: required
  share: 0
  shares: 1
  score: true
  corrects: false  # whether to add the colour-corrected scores
  tiles: false
  data: null       # this and the rest are as in large.yaml
  downscale: null
  masks: null
  alpha: transparent
  test_every: null
  max_vram: null
  deterministic: false
  steps: if(draws, scene.test.views, 0)
  draws: score and scene.test.views > 0
  covers_photo: scene.transparent and behind.r + behind.g + behind.b > 0
require:
  corrects * (1 - corrects) == 0: corrects must be true or false
nodes:
  scene:  {use: dataset, path: $data, downscale: $downscale, max_size: "if(given(downscale), 0, 3840)", photo_memory: 4,
           masks: $masks, alpha: $alpha, test_every: $test_every, test_by_step: true, lenses: wide, share: $share, shares: $shares}
  folder: {use: output-folder, path: $out, overwrite: true, save_graph: false}
  join:   {use: join-cells, store: $store, cells: $cells, share: $share, shares: $shares, camera: scene.test.camera,
           optics: optional(scene.test.optics), frame: scene.frame, viewpoint: scene.viewpoint, draws: $draws,
           tiles: $tiles, folder: "${folder.folder}"}
  behind: {use: colour, otherwise: join.background}
  test:
    when: $draws
    nodes:
      whole:  {use: blank-picture, view: scene.test}
      layers:
        repeat: join.layers
        nodes:
          draw:  {use: draw, splats: join, view: scene.test, antialiased: join.antialiased}
          blend: {use: blend-behind, picture: whole, layer: draw}
      cover:  {use: backdrop-fwd, render: whole.rgb, alpha: whole.alpha, at_random: false, covers_photo: $covers_photo,
               photo: scene.test.image, opacity: optional(scene.test.opacity), background: behind}
      score:  {use: score-view, render: cover.covered_render, target: "choose(covers_photo, cover.covered_photo, scene.test.image)"}
      fit:    {use: fit-colours, when: $corrects, render: score.render, target: score.target}
      fitted: {use: score-view, when: $corrects, render: fit.corrected, target: score.target}
      small:  {use: view-panels, render: score.render, target: score.target}
      keep:   {use: write-scores, folder: "${folder.folder}", name: scene.test.name, panels: small.panels,
               scored: score.scored, psnr: score.psnr, ssim: score.ssim,
               psnr_colour_corrected: optional(fitted.psnr), ssim_colour_corrected: optional(fitted.ssim)}
      save:   {use: write-png, image: score.render, name: scene.test.name, folder: "${folder.folder}/renders"}
  unscored: {use: write-scores, when: {phase: final, if: not draws}, folder: "${folder.folder}"}
