// Part of `sample`: shares 2^31 lottery tickets out by weight. Whole numbers sum exactly, so a
// row without weight can never be drawn.
import graphrun;

[Shape("len(weights)")] uniform In<float> weights;
uniform In<float> sum;
[Shape("len(weights)")] uniform Out<uint> tickets;

[Threads("len(weights)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row < weights.rows)
        tickets[row] = weights[row] > 0 ? uint(ceil(saturate(weights[row] / sum[0]) * 2147483648.0)) : 0;
}
