// Prefix sums along each row of a small table, a workgroup to a row. Part of `scan` and
// `radix-sort`. A total that does not fit 32 bits becomes the largest number that does.
import graphrun;
import workgroup;

static const uint THREAD_VALUES = 4;

uniform In<uint> values;
[Default("1")] uniform uint rows; // of equal length, that `values` is cut into
[Default("1024")] uniform uint estimate; // of a total that sizes buffers
[Shape("shape(values)")] uniform Out<uint> offsets;
[Shape("rows")] [Estimate("estimate")] uniform Out<uint> totals;

[Groups("rows")]
[numthreads(GROUP_THREADS, 1, 1)]
void main()
{
    uint row = groupIndex();
    if (row >= rows)
        return;
    uint length = values.size / rows;
    uint carried = 0;
    float roughSum = 0;
    for (uint start = 0; start < length; start += GROUP_THREADS * THREAD_VALUES) {
        uint first = start + localIndex() * THREAD_VALUES;
        uint before[THREAD_VALUES] = {};
        uint sum = 0;
        [ForceUnroll]
        for (uint k = 0; k < THREAD_VALUES; k++) {
            before[k] = sum;
            uint value = first + k < length ? values[row * length + first + k] : 0;
            sum += value;
            roughSum += float(value);
        }
        uint total;
        uint prefix = carried + groupPrefixSum(sum, total);
        carried += total;
        [ForceUnroll]
        for (uint k = 0; k < THREAD_VALUES; k++)
            if (first + k < length)
                offsets[row * length + first + k] = prefix + before[k];
    }
    bool wrapped = groupSum(roughSum) > float(carried) + 2e9;
    if (localIndex() == 0)
        totals[row] = wrapped ? ~0u : carried;
}
