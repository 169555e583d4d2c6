# Pairs each splat with exactly the 16 x 16 tiles that its ellipse touches, nearest splat first.
# Depth is settled here, on all 32 bits, so `sort` needs only the tile as its key and never runs
# out of bits, however many tiles and however deep the scene.
version: 1
params:
  projected: required  # a `project` node, which supplies the next three
  footprints: $projected.footprints
  width: $projected.width
  height: $projected.height
nodes:
  count:    {use: cull-count, footprints: $footprints, size: [$width, $height]}
  by-depth: {use: radix-sort, keys: count.depth_keys}
  scan:     {use: scan, values: count.counts, order: by-depth.values, estimate: "min(8 * len(footprints), 2 ** 24)"}
  list:     {use: cull-list, footprints: $footprints, order: by-depth.values, offsets: scan.offsets, total: scan.total,
             size: [$width, $height]}
outputs:
  tiles: list.tiles    # of each pair, numbered row by row
  splats: list.splats  # of each pair
