// Part of `top-k`: marks the rows that come first in an order.
import graphrun;

uniform In<uint> order;
[Shape("len(order)")] uniform In<float> values;
uniform float k;
uniform float above; // rows whose value is not above this are never marked
[Shape("len(order)")] uniform Out<uint> chosen;

[Threads("len(order)")]
[numthreads(256, 1, 1)]
void main()
{
    uint rank = threadIndex();
    if (rank < order.rows)
        chosen[order[rank]] = k >= 1 && rank < uint(min(k, 4e9)) && values[order[rank]] > above ? 1 : 0;
}
