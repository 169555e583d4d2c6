// Part of `cull`: how many tiles each splat touches.
import graphrun;
import footprint;

uniform In<Footprint> footprints;
uniform uint2 size; // of the image
[Shape("len(footprints)")] uniform Out<uint> counts;

[Threads("len(footprints)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row >= footprints.rows)
        return;
    Footprint splat = footprints[row];
    uint count = 0;
    if (splat.visible) {
        Outline outline = Outline(splat);
        uint2 rows = outline.tileRows(size.y);
        for (uint k = 0; k < rows.y; k++)
            count += outline.tilesInRow(rows.x + k, size).y;
    }
    counts[row] = count;
}
