// Takes the mean of all views out of every vertex. Otherwise the grids could drift together while
// the splats drift the other way, and the exported colours would be wrong.
import graphrun;

uniform Update<float4> grids;

[Threads("dim(grids, 1)")]
[numthreads(64, 1, 1)]
void main()
{
    uint k = threadIndex();
    if (k >= grids.width)
        return;
    float4 sum = float4(0);
    for (uint view = 0; view < grids.rows; view++)
        sum += grids[view, k];
    for (uint view = 0; view < grids.rows; view++)
        grids[view, k] -= sum / float(grids.rows);
}
