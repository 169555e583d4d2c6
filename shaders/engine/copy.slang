// Copies the start of a buffer of any type, in whole 16-byte quads, with a gap after every run.
import graphrun;

uniform In<uint4> source;
uniform Out<uint4> target;
uniform uint quads;
uniform uint offset; // in the target
uniform uint run;
uniform uint gap;

[numthreads(256, 1, 1)]
void main()
{
    uint quad = threadIndex();
    if (quad < quads)
        target[offset + quad + quad / run * gap] = source[quad];
}
