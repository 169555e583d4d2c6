// Counts the pixels that each splat reached and whose error is above a limit. In a loop, the
// outputs are sums over all its views.
import contributions;

[Shape("height, width")] uniform In<float> errors;
uniform float limit;
uniform float view_loss;
[Shape("len(footprints)")] uniform Add<float> flagged;
[Shape("len(footprints)")] uniform Add<float> blame; // the count times the view's loss
[Connected("flagged")] [SpecializationConstant] const bool has_flagged = false;
[Connected("blame")] [SpecializationConstant] const bool has_blame = false;

struct FlaggedPixels : IContribution
{
    static float value(uint2 pixel, uint splat, float weight) { return errors[pixel.y, pixel.x] > limit ? 1 : 0; }

    static void add(uint splat, float count)
    {
        if (has_flagged)
            flagged.add(splat, count);
        if (has_blame)
            blame.add(splat, count * view_loss);
    }
}

[Groups("len(hits)")]
[numthreads(SUBGROUP, 1, 1)]
void main()
{
    sumContributions<FlaggedPixels>();
}
