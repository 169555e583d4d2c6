// For sorted keys: where the run of each key from 0 to `count` begins.
import graphrun;

uniform In<uint> keys;
uniform uint count;
[Default("0")] [Range("0", "31")] uniform uint shift; // low bits to ignore
[Shape("count + 1")] uniform Out<uint> starts; // key k fills starts[k] to starts[k + 1] - 1

[Threads("len(starts)")]
[numthreads(64, 1, 1)]
void main()
{
    uint key = threadIndex();
    if (key > count)
        return;
    uint low = 0, high = keys.rows;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (keys[middle] >> shift < key)
            low = middle + 1;
        else
            high = middle;
    }
    starts[key] = low;
}
