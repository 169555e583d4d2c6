// Sums each splat's share of all the pixels that it reached.
import contributions;

[Shape("len(footprints)")] uniform Add<float> weights;

struct BlendWeight : IContribution
{
    static float value(uint2 pixel, uint splat, float weight) { return weight; }
    static void add(uint splat, float sum) { weights.add(splat, sum); }
}

[Groups("len(hits)")]
[numthreads(SUBGROUP, 1, 1)]
void main()
{
    sumContributions<BlendWeight>();
}
