// A regulariser: opacity_weight * mean(opacity) + scale_weight * mean(scale).
import graphrun;
import projection;

uniform Node splats;
[Default("splats.opacity_logits")] uniform In<float> opacity_logits;
[Default("splats.log_scales")] uniform In<float3> log_scales;
[Default("0.01")] uniform float opacity_weight;
[Default("0.01")] uniform float scale_weight;
[Default("opacity_logits.grad")] uniform AddAll<float> opacity_gradients;
[Default("log_scales.grad")] uniform AddAll<float3> scale_gradients;

[Threads("len(opacity_logits)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row >= opacity_logits.rows)
        return;
    float count = float(opacity_logits.rows);
    float logit = opacity_logits[row];
    opacity_gradients.add(row, opacity_weight / count * sigmoid(logit) * sigmoid(-logit));
    scale_gradients.add(row, scale_weight / (3 * count) * exp(log_scales[row]));
}
