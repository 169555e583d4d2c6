// Part of `densify`: sums how hard the loss pulls each splat across the views that see it.
import graphrun;
import footprint;

uniform Node forward; // the `project` node
[Default("forward.means")] uniform Node table;
[Default("forward.footprints")] uniform In<Footprint> footprints;
[Default("footprints.grad")] uniform In<Footprint> gradients;
[Default("forward.width / 2, forward.height / 2")] uniform float2 half_size;
[Column("table", "clear")] uniform Update<float2> pull; // the sum, and the number of views

[Threads("len(footprints)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row < footprints.rows && footprints[row].visible)
        pull[row] += float2(length(gradients[row].center * half_size), 1);
}
