// Copies the start of a buffer of any type, in whole 16-byte quads.
import graphrun;

uniform In<uint4> source;
uniform Out<uint4> target;
uniform uint quads;

[numthreads(256, 1, 1)]
void main()
{
    if (threadIndex() < quads)
        target[threadIndex()] = source[threadIndex()];
}
