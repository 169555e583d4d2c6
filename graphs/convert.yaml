# Converts between .ply, .compressed.ply, .splat and .spz:  graphrun convert.yaml model=IN to=OUT
version: 1
params:
  model: required
  to: required       # its extension chooses the format
  overwrite: false
  sh_degree: null    # 0 to 3; without it, the model's own
  antialiased: null  # true or false; without it, as the model's file says
  ascii: false       # for .ply
  spz_version: 3     # 2 to 4; some viewers refuse 4
  spz_sh_bits: null  # up to 8, for finer view-dependent colour in a larger .spz
  spz_axes: rub      # rdf for PLY's axes: of the model if that is SPZ, and else of `to`
  to_spz_axes: null  # of `to`, where both are SPZ
nodes:
  convert: {use: convert-splats, from: $model, to: $to, overwrite: $overwrite, sh_degree: $sh_degree,
            antialiased: $antialiased, ascii: $ascii, spz_version: $spz_version, spz_sh_bits: $spz_sh_bits,
            spz_axes: $spz_axes, to_spz_axes: $to_spz_axes}
