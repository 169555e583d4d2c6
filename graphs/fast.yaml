# The quality of train.yaml in about a third of its time:  graphrun fast.yaml data=DIR out=DIR
# It is MCMC with fewer splats and steps, from coarse to fine. Raise max_splats for a large scene.
# A loss of your own finds the photo at the render's size in loss.target.
version: 1
extends: mcmc.yaml
params:
  steps: "if(given(data), 13000, 300)"
  max_splats: "if(given(data), 400_000, 20_000)"
  settle: "0.1 ** max(2 * step / steps - 1, 0)"  # the rates start high, and fall to a tenth in the second half
  coarse: "clamp((60% - step) / max(45%, 1), 0, 1)"  # photos start near 200 pixels, and are whole from 60%
nodes:
  view:    {use: shrink-view, view: scene, by: "1 + coarse * clamp(min(scene.width, scene.height) / 200 - 1, 0, 3)"}
  project: {view: view, sh_degree: "if(given(model) and splats.trained, 3, min(50 * step // steps, 3))"}
  loss:    {view: view, target: view.image, ssim_weight: 0.3}
  fused-adam:
    small_moments: true
    lr: {means: "decay(3.2e-4, 1.6e-6) * scene.scale", scales: 1e-2 * settle, rotations: 2e-3 * settle,
         opacity: 5e-2 * settle, sh0: 5e-3 * settle, sh: 1.5e-3 * settle}
  sparsity: {opacity_weight: 0.005}
  densify:  {screen_gradients: raster-bwd.absolute_gradients, noise: 1e5}
