# The quality of train.yaml in under half its time:  graphrun fast.yaml data=DIR out=DIR
# It is MCMC with fewer splats and steps. Raise max_splats for a large scene.
version: 1
extends: mcmc.yaml
params:
  steps: "if(given(data), 17000, 300)"
  max_splats: "if(given(data), 400_000, 20_000)"
  settle: "0.1 ** max(2 * step / steps - 1, 0)"  # the rates start high, and fall to a tenth in the second half
nodes:
  project: {sh_degree: "if(given(model), 3, min(50 * step // steps, 3))"}
  fused-adam:
    lazy: true
    small_moments: true
    lr: {means: "decay(3.2e-4, 1.6e-6) * scene.scale", scales: 1e-2 * settle, rotations: 2e-3 * settle,
         opacity: 5e-2 * settle, sh0: 5e-3 * settle, sh: 1.5e-3 * settle}
  densify: {noise: 2.5e5}
