# Carries the gradient at the render back to the footprints and colours that raster-fwd blended.
version: 1
params:
  forward: required  # the `raster-fwd` node
  variant: auto      # or two-pass, or per-splat; auto takes the faster by Thompson sampling
nodes:
  blend:
    variants: {two-pass: raster-bwd-two-pass, per-splat: raster-bwd-per-splat}
    variant: $variant
    work: len(forward.lists)
    forward: $forward
