// Decides how many copies of each splat there should be.
import graphrun;
import projection;
import row_fates;

uniform Node splats;
[Default("splats.log_scales")] uniform In<float3> log_scales;
[Default("splats.opacity_logits")] uniform In<float> opacity_logits;
[Shape("len(log_scales)")] uniform In<float2> pull; // screen gradients: their sum, and their number
uniform float threshold;                            // the mean pull that makes a splat grow
uniform float split_size;                           // a larger splat splits; a smaller one is cloned
[Shape("len(log_scales)")] uniform Out<Fate> fates;

// 0 removes the splat, 1 keeps it, and more add fresh ones. This is the part to change.
uint copies(float meanPull, float opacity, float size)
{
    if (opacity < 0.005)
        return 0;
    return meanPull > threshold ? 2 : 1;
}

[Threads("len(fates)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row >= fates.rows)
        return;
    float3 scales = exp(log_scales[row]);
    float size = max(scales.x, max(scales.y, scales.z));
    float meanPull = pull[row].x / max(pull[row].y, 1);
    fates[row] = Fate(copies(meanPull, sigmoid(opacity_logits[row]), size), size > split_size ? 1 : 0);
}
