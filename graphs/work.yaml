# Counts the work in each step, into metrics.csv:  graphrun work.yaml model=FILE data=DIR out=DIR
version: 1
extends: adc.yaml
params:
  model: required
  steps: 150
nodes:
  densify: null
  results: null
  folder:  {use: output-folder, path: $out, label: "${scene.label}-work", overwrite: $overwrite, save_graph: false}
  work:    {use: count-work, forward: raster-fwd}
  history: {use: write-curves, folder: "${folder.folder}", loss: loss.value, splats: len(splats.means),
            curves: {pairs: work.pairs, hits: work.hits, longest_list: work.longest_list,
                     gradient_share: work.gradient_share}}
