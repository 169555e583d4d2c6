// Writes one count.
import graphrun;

uniform Out<uint> target;
uniform uint value;

[numthreads(1, 1, 1)]
void main()
{
    target[0] = value;
}
