# Grows along a parabola to exactly `max_splats`, drawing the splats that grow by their pull.
version: 1
extends: train.yaml
params:
  max_splats: "if(given(data), 500_000, 12_000)"
  period: "min(100, 5%)"
  first: "min(len(scene.points), max_splats)"
  left: "max(1 - step / (50% // period * period), 0)"   # of the time until the last growth
nodes:
  densify: null
  observe: {use: adc-observe, forward: project, when: {until: 50% + 1}}
  grow:
    when: {every: $period, from: 1, until: 50% + 1}
    nodes:
      score: {map: "sigmoid(logit) < 0.005 ? 0 : pull.x / max(pull.y, 1) + 1e-20", type: float, import: projection,
              pull: observe.pull, logit: splats.opacity_logits}
      alive: {map: "score > 0 ? 1 : 0", type: uint, score: score.result}
      count: {use: scan, values: alive.result}
      draw:  {use: sample, weights: score.result,
              draws: "round(max_splats - (max_splats - first) * left ** 2) - count.total"}
      fates: {map: "Fate(alive + draws, max(s.x, max(s.y, s.z)) > log(split_size) ? 1 : 0)", type: Fate, import: row_fates,
              alive: alive.result, draws: draw.counts, s: splats.log_scales, split_size: 0.01 * scene.scale}
      regrow: {use: regrow, table: splats.table, fates: fates.result, max_rows: $max_splats}
      split: {use: adc-split, sources: regrow.sources, fates: fates.result, shrink: 1.6,
              means: splats.means, log_scales: splats.log_scales, rotations: splats.rotations}
