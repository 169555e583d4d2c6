// Part of `sample-distinct`: each row waits an exponential time at the rate of its weight, and
// scores the higher the sooner it is done. The best k are a weighted sample without replacement.
import graphrun;
import random;

[Shape("len(weights)")] uniform In<float> weights;
uniform Random random;
[Shape("len(weights)")] uniform Out<float> scores;

[Threads("len(weights)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row < weights.rows)
        scores[row] = weights[row] / max(-log(random.fractions(row).x), 1e-8);
}
