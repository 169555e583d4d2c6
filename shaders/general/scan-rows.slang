// Prefix sums along each row of a small table, a workgroup to a row, or a thread where they are
// short. Part of `scan` and `radix-sort`.
// A total that does not fit 32 bits becomes the largest number that does.
import graphrun;
import workgroup;

static const uint THREAD_VALUES = 4;
static const uint SHORT_ROW = 32;

uniform In<uint> values;
[Default("1")] uniform uint rows; // of equal length, that `values` is cut into
[Default("1024")] uniform uint estimate; // of a total that sizes buffers
[Shape("shape(values)")] uniform Out<uint> offsets;
[Shape("rows")] [Estimate("estimate")] uniform Out<uint> totals;

void scanAlone(uint row, uint length)
{
    uint sum = 0;
    bool wrapped = false;
    for (uint i = row * length; i < (row + 1) * length; i++) {
        offsets[i] = sum;
        wrapped = wrapped || sum + values[i] < sum;
        sum += values[i];
    }
    totals[row] = wrapped ? ~0u : sum;
}

[Groups("if(size(values) // rows <= 32, ceil_div(rows, 256), rows)")]
[numthreads(GROUP_THREADS, 1, 1)]
void main()
{
    uint length = values.size / rows;
    uint row = length <= SHORT_ROW ? threadIndex() : groupIndex();
    if (length <= SHORT_ROW && row < rows)
        scanAlone(row, length);
    if (length <= SHORT_ROW || row >= rows)
        return;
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
