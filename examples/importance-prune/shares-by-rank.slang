// Each weight as a whole number of 2^-31 parts of their total, greatest first, ready for `scan`.
import graphrun;

uniform In<float> weights;
[Shape("len(weights)")] uniform In<uint> order;
uniform float total;
[Shape("len(weights)")] uniform Out<uint> shares;

[Threads("len(weights)")]
[numthreads(256, 1, 1)]
void main()
{
    uint rank = threadIndex();
    if (rank < order.rows)
        shares[rank] = uint(weights[order[rank]] / max(total, 1e-30) * 2147483648.0 + 0.5);
}
