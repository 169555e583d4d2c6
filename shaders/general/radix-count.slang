// Part of `radix-sort`: how often each digit occurs in each block of 2048 keys.
import graphrun;
import radix;

uniform In<uint> keys;
[Range("0", "31")] uniform uint shift;
[Range("1", "8")] uniform uint bits;
[Shape("2 ** bits, ceil_div(len(keys), 2048)")] uniform Out<uint> counts;

groupshared uint histogram[MOST_DIGITS];

[Groups("dim(counts, 1)")]
[numthreads(GROUP_THREADS, 1, 1)]
void main()
{
    uint block = groupIndex();
    if (block >= counts.width)
        return;
    histogram[localIndex()] = 0;
    uint own[THREAD_KEYS] = {};
    uint first = block * BLOCK_KEYS + localIndex();
    [ForceUnroll]
    for (uint k = 0; k < THREAD_KEYS; k++)
        own[k] = keys[min(first + k * GROUP_THREADS, keys.rows - 1)];
    GroupMemoryBarrierWithGroupSync();
    [ForceUnroll]
    for (uint k = 0; k < THREAD_KEYS; k++)
        if (first + k * GROUP_THREADS < keys.rows)
            InterlockedAdd(histogram[digitOf(own[k], shift, bits)], 1);
    GroupMemoryBarrierWithGroupSync();
    if (localIndex() < counts.rows)
        counts[localIndex(), block] = histogram[localIndex()];
}
