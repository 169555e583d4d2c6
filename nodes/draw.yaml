# Renders splats from one view: project, cull, sort and raster-fwd in one node.
version: 1
params:
  splats: required
  view: required  # a data set, or its `test` views
  sh_degree: 3
  antialiased: false
nodes:
  project: {use: project, splats: $splats, view: $view, sh_degree: $sh_degree, antialiased: $antialiased}
  cull:    {use: cull, projected: project}
  sort:    {use: sort, pairs: cull}
  raster:  {use: raster-fwd, tiles: sort, features: {rgb: project.rgb}}
  # Dropped unless `depth` is read, so that colour alone pays nothing for it.
  depth:   {use: raster-fwd, tiles: sort, features: {rgb: project.rgb, depth: project.depth}}
outputs:
  rgb: raster.rgb
  alpha: raster.alpha
  depth: depth.depth  # camera z, blended like a colour: divide it by alpha
