# Gathers the pairs into one list for each tile. The sort is stable, so each stays nearest first.
version: 1
params:
  pairs: required  # a `cull` node
  tile_count: "ceil_div(pairs.width, 16) * ceil_div(pairs.height, 16)"
nodes:
  by-tile: {use: radix-sort, keys: $pairs.tiles, values: $pairs.splats, bits: ceil(log2(tile_count + 1))}
  starts:  {use: key-starts, keys: by-tile.keys, count: $tile_count}
outputs:
  splats: by-tile.values  # all the lists, end to end
  starts: starts.starts   # where each tile's list begins, and where the last ends
  footprints: $pairs.footprints
  width: $pairs.width
  height: $pairs.height
