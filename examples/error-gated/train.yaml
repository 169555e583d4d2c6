# Grows only the splats that lie under wrong pixels in several views, and prunes late in the run.
version: 1
extends: adc.yaml
params:
  every: "min(500, 5%)"   # steps between densifications
  survey_views: "min(10, scene.views)"
  error_threshold: 0.1    # flags a pixel; 0 is the view's least error and 1 its greatest
  flagged_pixels: 5       # a splat must touch more than this many in the mean view to grow
  clone_threshold: 2e-4   # of the mean screen gradient
  split_threshold: 1.2e-3 # of the same, summed as absolute values
  opacity_cap: 0.8
  late_opacity: 0.1       # late pruning removes what is fainter,
  late_blame: 0.9         # and what has more blame; 0 is the least of any splat and 1 the greatest
nodes:
  fused-adam: {lr: {opacity: 0.025}}
  densify: null
  signed:   {use: adc-observe, forward: project, when: {until: 50%}}
  absolute: {use: adc-observe, forward: project, screen_gradients: raster-bwd.absolute_gradients, when: {until: 50%}}
  grow:
    when: {every: $every, from: "max(2%, 1)", until: 50%}
    nodes:
      survey: {use: survey, forward: project, scene: scene, views: $survey_views, threshold: $error_threshold,
               background: behind}
      decide: {use: gated-growth, splats: splats, flagged: survey.flagged, gate: flagged_pixels * survey_views,
               pull: signed.pull, clone_threshold: $clone_threshold,
               absolute_pull: absolute.pull, split_threshold: $split_threshold,
               split_size: 0.01 * scene.scale, prune_size: "if(step > 10%, 0.1 * scene.scale, 1e30)"}
      regrow: {use: regrow, table: splats.table, fates: decide.fates, max_rows: $max_splats}
      split:  {use: adc-split, sources: regrow.sources, fates: decide.fates, shrink: decide.shrink,
               means: splats.means, log_scales: splats.log_scales, rotations: splats.rotations}
      cap:    {use: reset-opacity, opacity_logits: splats.opacity_logits, opacity: $opacity_cap}
  reset: {use: reset-opacity, opacity_logits: splats.opacity_logits, moments: fused-adam.opacity_moments,
          when: {every: "max(10%, 1000)", from: 1, until: 50%}}
  prune:
    when: {at: [60%, 70%, 80%, 90%]}
    nodes:
      survey: {use: survey, forward: project, scene: scene, views: $survey_views, threshold: $error_threshold,
               background: behind}
      range:  {use: reduce, values: survey.blame}
      decide: {map: "Fate(1 / (1 + exp(-logit)) < faint || blame - least > limit * (greatest - least) ? 0 : 1, 0)",
               type: Fate, import: row_fates, logit: splats.opacity_logits, faint: $late_opacity,
               blame: survey.blame, least: range.min, greatest: range.max, limit: $late_blame}
      regrow: {use: regrow, table: splats.table, fates: decide.result}
