// Part of `rank`: keys that sort floats from the greatest to the least, with NaN last.
import graphrun;

[Shape("len(values)")] uniform In<float> values;
[Shape("len(values)")] uniform Out<uint> keys;

[Threads("len(values)")]
[numthreads(256, 1, 1)]
void main()
{
    uint i = threadIndex();
    if (i >= values.rows)
        return;
    uint bits = asuint(values[i]);
    bits = bits == 0x80000000 ? 0 : bits; // the two zeros are equal
    bool isNan = (bits & 0x7FFFFFFF) > 0x7F800000;
    keys[i] = isNan ? ~0u : bits >= 0x80000000 ? bits : 0x7FFFFFFF - bits;
}
