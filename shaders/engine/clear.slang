// Zeroes a buffer of any type. Buffers are padded, so whole 16-byte quads always fit.
import graphrun;

uniform Out<uint4> target;
uniform uint quads;

[numthreads(256, 1, 1)]
void main()
{
    if (threadIndex() < quads)
        target[threadIndex()] = uint4(0);
}
