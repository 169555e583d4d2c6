# The table of splats, started with one at each point, as large as the gaps around it.
version: 1
params:
  points: required
  max_splats: null  # with more points than this, an even sample of them is taken
  opacity: 0.1
  size: 1           # times the root-mean-square distance to the three nearest points
  count: "min(len(points), either(max_splats, len(points)))"
require:
  len(points) > 0: the capture has no 3D points to start from
  count == floor(count) and (count >= 1 or len(points) == 0): max_splats must be a whole number, at least 1
nodes:
  table: {use: table, rows: $count}
  start:
    when: setup
    nodes:
      keys:      {use: morton-keys, points: $points, count: $count}
      sort:      {use: radix-sort, keys: keys.keys, values: keys.indices, bits: 30}
      boxes:     {use: point-boxes, points: $points, order: sort.values}
      leaves:    {use: merge-boxes, children: boxes.boxes}
      branches:  {use: merge-boxes, children: leaves.boxes}
      roots:     {use: merge-boxes, children: branches.boxes}
      distances: {use: neighbour-distances, points: boxes.boxes, leaves: leaves.boxes, branches: branches.boxes, roots: roots.boxes}
      fill:      {use: splats-from-points, table: table, points: $points, order: sort.values, distances: distances.distances,
                  opacity: $opacity, size: $size}
outputs:
  table: table
  means: start.fill.means                    # float3
  log_scales: start.fill.log_scales          # float3
  rotations: start.fill.rotations            # float4: w, x, y, z
  opacity_logits: start.fill.opacity_logits  # float
  sh: start.fill.sh                          # 12 float4 a row, interleaved
