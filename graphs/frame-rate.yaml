# Times render.yaml without its files:  graphrun frame-rate.yaml model=FILE.ply data=DIR out=DIR
# In metrics.json, frames per second are steps * test_views / train_seconds.
version: 1
extends: render.yaml
params:
  width: 1920
  height: 1080
  frames: 3000  # at least this many: each step renders every view
  steps: ceil_div(frames, scene.test.views)
nodes:
  views:
    nodes:
      save: null
      # A render that nothing reads would be dropped.
      pixels:     {use: reduce, values: draw.rgb}
      brightness: {use: log, value: pixels.mean, path: "${folder.folder}/brightness.csv"}
  metrics: {use: write-metrics, when: final, path: "${folder.folder}/metrics.json", splats: len(splats.means),
            train_views: 0, test_views: scene.test.views, image_bytes: 0, scored: false, psnr: 0, ssim: 0}
