// Part of `splats`: copies a model into the parameter columns.
import graphrun;
import harmonics;
import splat_columns;

struct Model
{
    In<float3> means;
    In<float3> log_scales;
    In<float4> rotations;
    In<float> opacity_logits;
    In<float4> sh;
}

uniform Model model;

[Threads("len(model.means)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row >= model.means.rows)
        return;
    means[row] = model.means[row];
    log_scales[row] = model.log_scales[row];
    rotations[row] = model.rotations[row];
    opacity_logits[row] = model.opacity_logits[row];
    for (uint quad = 0; quad < SH_QUADS; quad++)
        sh[row, quad] = model.sh[row, quad];
}
