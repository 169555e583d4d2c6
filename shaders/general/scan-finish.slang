// Part of `scan`: adds to each block's prefix sums the total of all blocks before it.
import graphrun;

uniform Update<uint> offsets;
[Shape("ceil_div(len(offsets), 1024)")] uniform In<uint> block_offsets;

[Threads("len(offsets)")]
[numthreads(256, 1, 1)]
void main()
{
    uint i = threadIndex();
    if (i < offsets.rows)
        offsets[i] += block_offsets[i / 1024];
}
