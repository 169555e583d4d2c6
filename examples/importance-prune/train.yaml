# When growth ends, keeps only the splats that hold 99% of the blend weight of all views.
version: 1
extends: train.yaml
params:
  keep: 0.99
  prune_at: densify.full  # any earlier, and the splats would grow back
nodes:
  survey:
    when: {at: $prune_at}
    repeat: scene.views
    nodes:
      project: {use: project, splats: splats, view: scene, antialiased: $antialiased}
      cull:    {use: cull, projected: project}
      sort:    {use: sort, pairs: cull}
      raster:  {use: raster-fwd, tiles: sort, features: {rgb: project.rgb}}
      weigh:   {use: blend-weight, forward: raster}
  prune:
    when: {at: $prune_at}
    nodes:
      total:   {use: reduce, values: survey.weigh.weights}
      rank:    {use: rank, values: survey.weigh.weights}
      shares:  {use: shares-by-rank, weights: survey.weigh.weights, order: rank.order, total: total.sum}
      ahead:   {use: scan, values: shares.shares}
      fates:   {use: keep-leading, order: rank.order, ahead: ahead.offsets, total: ahead.total, keep: $keep}
      regrow:  {use: regrow, table: splats.table, fates: fates.fates}
