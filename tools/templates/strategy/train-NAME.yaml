# adc.yaml with another densification strategy, whose decisions are in NAME.slang.
version: 1
extends: adc.yaml  # the threshold suits its loss, on whole photos
params:
  threshold: 2e-4
nodes:
  densify: null
  observe: {use: adc-observe, forward: project, when: {until: 50%}}
  grow:
    when: {every: "min(100, 10%)", from: 1, until: 50%}
    nodes:
      decide: {use: NAME, splats: splats, pull: observe.pull, threshold: $threshold, split_size: 0.01 * scene.scale}
      regrow: {use: regrow, table: splats.table, fates: decide.fates, max_rows: $max_splats}
      split:  {use: adc-split, sources: regrow.sources, fates: decide.fates, shrink: 1.6,
               means: splats.means, log_scales: splats.log_scales, rotations: splats.rotations}
