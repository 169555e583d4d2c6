// Part of `sort`: where a key's depth bits ran out, neighbouring pairs have equal keys. This puts
// each such run in the order of the full depths, and equal depths in the order of their rows.
import graphrun;
import footprint;

uniform In<uint> keys;
[Shape("len(keys)")] uniform In<uint> splats;
uniform In<Footprint> footprints;
[Shape("len(keys)")] uniform Out<uint> settled;

[Threads("len(keys)")]
[numthreads(256, 1, 1)]
void main()
{
    uint own = threadIndex();
    if (own >= keys.rows)
        return;
    uint key = keys[own];
    uint splat = splats[own];
    uint position = own;
    for (uint other = own; other > 0 && keys[other - 1] == key; other--)
        position -= footprints[splats[other - 1]].depth > footprints[splat].depth ? 1 : 0;
    for (uint other = own + 1; other < keys.rows && keys[other] == key; other++)
        position += footprints[splats[other]].depth < footprints[splat].depth ? 1 : 0;
    settled[position] = splat;
}
