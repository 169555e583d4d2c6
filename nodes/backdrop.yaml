# Puts a render and a transparent photo over the same colour, a random one each step, so that a loss
# on them teaches opacity too. Where the photos are opaque it passes both on, and costs nothing.
version: 1
params:
  render: required  # over black, such as raster-fwd.rgb
  photo: required   # over black, such as scene.image
  alpha: null       # the render's, such as raster-fwd.alpha
  view: null        # the data set, for the photo's opacity
  active: given(view) and view.transparent
nodes:
  forward:  {use: backdrop-fwd, when: $active, render: $render, alpha: $alpha, photo: $photo, opacity: $view.opacity}
  backward: {use: backdrop-bwd, when: $active, forward: forward}
outputs:
  covered_render: choose(active, forward.covered_render, $render)
  covered_photo: choose(active, forward.covered_photo, $photo)
