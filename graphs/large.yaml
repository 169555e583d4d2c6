# Trains a scene that is too large for one GPU, cell by cell:  [mpirun -n N] graphrun large.yaml data=DIR out=DIR
version: 1
params:
  data: null           # photos, with or without poses; without it, the built-in sample scene
  out: null            # the results' folder; without it, a new one under runs/
  overwrite: false
  resume: false        # carries on in `out`, and repeats no finished cell
  cells: null          # their number; without it, as many as the scene needs in `max_vram`, or in 8G
  margin: 0.1          # the share of its width by which a cell reaches into its neighbours
  recipe: train.yaml   # the graph that trains each cell
  with: null           # methods to add to it, with commas
  set: {}              # further arguments for it, such as set.sky.distance=5
  max_splats: null     # of the whole scene
  max_vram: null       # for each run, and for the scores
  score: true          # false joins the cells without drawing the test views
  tiles: false         # also writes the model as tiles with levels of detail
  export: null         # beside splats.ply: html, sog, glb, spz, splat or compressed.ply, or several with commas
  spz_axes: null       # rdf: an SPZ export has PLY's axes
  deterministic: false # the same bits every run, for any number of ranks
  steps: 0             # of each run; 0: as the recipe decides
  effort: null         # this and the next seven go to the recipe
  downscale: null
  masks: null
  alpha: transparent
  test_every: null
  antialiased: null
  background: null
  seed: 0
  match_exposure: optional(scene.exposure_varies)  # decided once, for all cells
  expected: "either(max_splats, 8000 * scene.views)"  # the splats that the cells must have room for
  shares: 0            # the runs that divide the joining and the scores; 0: one for each rank
  uneven: optional(scene.exposure_varies)
  store: ${folder.home}/joined.graphrun
  over_ranks: true     # under mpirun, rank 0 runs this graph and all ranks share its `for-each` runs
require:
  not given(cells) or (cells >= 1 and cells <= 4096 and cells == floor(cells)): cells must be a whole number from 1 to 4096
  shares >= 0 and shares <= 65536 and shares == floor(shares): shares must be a whole number from 0 to 65536
  margin >= 0: margin must be 0 or more
  either(max_splats, 1) >= 1: max_splats must be 1 or more
  score * (1 - score) == 0 and tiles * (1 - tiles) == 0: score and tiles must be true or false
nodes:
  scene:  {use: dataset, path: $data, downscale: $downscale, max_size: "if(given(downscale), 0, 3840)", photo_memory: 4,
           masks: $masks, alpha: $alpha, test_every: $test_every, lenses: wide,
           out: "${folder.home}", overwrite: $overwrite, deterministic: $deterministic}
  folder: {use: output-folder, path: $out, label: "${scene.label}", overwrite: $overwrite, resume: $resume, export: $export}
  fixed:  {when: steps > 0, nodes: {}, outputs: {length: steps}}
  room:   {use: gather-cells, when: not folder.finished, folder: "${folder.folder}", tiles: $tiles, export: $export,
           spz_axes: $spz_axes}  # refuses now what would be refused at the end
  trial:  {use: for-each, only_check: true, graph: $recipe, methods: $with, folder: "${folder.home}/cells.graphrun/trial",
           set: &common {data: $scene.read.used_path, overwrite: $overwrite, resume: $resume, max_vram: $max_vram, seed: $seed,
                         deterministic: $deterministic, downscale: $downscale, masks: $scene.read.used_masks, alpha: $alpha,
                         test_every: $test_every, antialiased: $antialiased, background: $background, with: cell,
                         scene: &reading {poses: $scene.poses, orientation: $scene.orientation, reshaped: $scene.reshaped,
                                          undistorted: $scene.undistorted, trust_poses: $scene.trust_poses, only: $scene.only,
                                          keep_strays: $scene.keep_strays, depth_folder: $scene.depth_folder,
                                          depth_unit: $scene.depth_unit}},
           numbers: &numbers {steps: optional(fixed.length), effort: $effort, match_exposure: $match_exposure}, also: $set}
  coarse: {use: for-each, only_check: folder.finished, graph: train.yaml, folder: "${folder.home}/cells.graphrun/coarse", set: *common,
           numbers: {steps: optional(fixed.length), effort: "0.15 * either(effort, 1)", match_exposure: $match_exposure,
                     max_splats: "ceil(min(expected / 4, 2_000_000))"},
           also: {scene: {max_size: 640}}}  # small photos all fit in memory, and load sooner
  split:  {use: split-cells, when: not folder.finished, model: "${coarse.results}/splats.ply", camera: scene.camera, name: scene.name,
           optics: optional(scene.optics), frame: scene.frame, cells: $cells, margin: $margin, splats: $expected,
           max_splats: $max_splats, folder: "${folder.home}/cells.graphrun/start",
           match_exposure: $match_exposure, exposures: "${coarse.results}/exposures.npy", keep: resume and not overwrite}
  train:  {use: for-each, when: coarse.done, graph: $recipe, methods: $with, list: "${split.list}",
           folder: "${folder.home}/cells.graphrun", set: *common, numbers: *numbers, also: $set}
  crop:   {use: for-each, when: coarse.done, graph: large/crop.yaml, shares: $shares,
           set: {list: "${split.list}", cells: "${train.results}", store: $store, max_vram: $max_vram},
           numbers: {x: scene.frame.x, y: scene.frame.y, z: scene.frame.z, unit: scene.frame.unit}}
  join:   {use: for-each, when: coarse.done and crop.done, graph: large/join.yaml, shares: $shares, folder: $store,
           set: {store: $store, data: $scene.read.used_path, downscale: $downscale, masks: $scene.read.used_masks, alpha: $alpha,
                 test_every: $test_every, max_vram: $max_vram, deterministic: $deterministic, scene: *reading},
           numbers: {cells: train.count, score: $score, tiles: $tiles, corrects: "either(uneven, false)"},
           also: {scene: {lenses: $scene.lenses, max_size: $scene.max_size}}}
  results:
    when: {phase: final, if: coarse.done}
    nodes:
      scores:  {use: read-scores, folder: "${join.results}", shares: join.count}
      model:   {use: gather-cells, store: "${join.results}", shares: join.count, cells: train.count, tiles: $tiles,
                runs: "${train.results}", folder: "${folder.folder}", export: $export, spz_axes: $spz_axes,
                viewpoint: optional(scene.viewpoint)}
      metrics: {use: write-metrics, path: "${folder.folder}/metrics.json", splats: model.count, views: scores.views,
                psnr: scores.psnr, ssim: scores.ssim, psnr_colour_corrected: optional(scores.psnr_colour_corrected),
                ssim_colour_corrected: optional(scores.ssim_colour_corrected),
                train_views: scene.views, test_views: scene.test.views, image_bytes: 0,
                trained: {steps: coarse.steps + train.steps, seconds: coarse.seconds + train.seconds,
                          peak_vram_bytes: "max(coarse.peak_vram_bytes, max(train.peak_vram_bytes, join.peak_vram_bytes))"}}
      page:    {use: write-report, folder: "${folder.folder}", title: "${scene.label}", scores: "${join.results}", shares: join.count}
