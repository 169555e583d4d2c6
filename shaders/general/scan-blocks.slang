// Part of `scan`: prefix sums within each block of 1024 values, and each block's total.
import graphrun;
import workgroup;

static const uint THREAD_VALUES = 4;

uniform In<uint> values;
[Shape("len(values)")] uniform Out<uint> offsets;
[Shape("ceil_div(len(values), 1024)")] uniform Out<uint> totals;

[Groups("len(totals)")]
[numthreads(GROUP_THREADS, 1, 1)]
void main()
{
    if (groupIndex() >= totals.rows)
        return;
    uint first = threadIndex() * THREAD_VALUES;
    uint before[THREAD_VALUES] = {};
    uint sum = 0;
    float roughSum = 0;
    [ForceUnroll]
    for (uint k = 0; k < THREAD_VALUES; k++) {
        before[k] = sum;
        uint value = first + k < values.rows ? values[first + k] : 0;
        sum += value;
        roughSum += float(value);
    }
    uint total;
    uint prefix = groupPrefixSum(sum, total);
    [ForceUnroll]
    for (uint k = 0; k < THREAD_VALUES; k++)
        if (first + k < values.rows)
            offsets[first + k] = prefix + before[k];
    bool wrapped = groupSum(roughSum) > float(total) + 2e9;
    if (localIndex() == 0)
        totals[groupIndex()] = wrapped ? ~0u : total;
}
