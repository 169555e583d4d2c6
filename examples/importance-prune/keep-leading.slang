// Keeps a splat if those that outweigh it hold less than `keep` of the total.
import graphrun;
import row_fates;

uniform In<uint> order;
[Shape("len(order)")] uniform In<uint> ahead;
uniform float total;
[Range("0", "1")] uniform float keep;
[Shape("len(order)")] uniform Out<Fate> fates;

[Threads("len(order)")]
[numthreads(256, 1, 1)]
void main()
{
    uint rank = threadIndex();
    if (rank < order.rows)
        fates[order[rank]] = Fate(float(ahead[rank]) < keep * total ? 1 : 0, 0);
}
