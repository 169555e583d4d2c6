// Part of `loss`: the gradient of L1 + SSIM at the render, from the partials of compare-images.
import graphrun;
import capture;
import ssim_window;
import workgroup;

uniform Node forward;
[Default("forward.render")] uniform In<float3> render;
[Default("forward.target")] uniform In<Rgba8> target;
[Default("forward.partials")] uniform In<float3> partials;
[Default("forward.ssim_weight")] uniform float ssim_weight;
[Default("forward.weight")] uniform float weight;
[Default("render.grad")] uniform AddAll<float3> gradient;

// The window is symmetric, so blurring the partials hands each pixel its share of every window.
struct Partials : IBlurred
{
    uint channel;

    float4 terms(uint2 pixel) { return float4(partials[channel, pixel.y * render.width + pixel.x], 0); }
}

[Groups("ceil_div(dim(render, 1), 52), ceil_div(dim(render, 0), 16)")]
[numthreads(GROUP_THREADS, 1, 1)]
void main()
{
    uint2 size = uint2(render.width, render.rows);
    float4 shares[3][THREAD_PIXELS] = {};
    [ForceUnroll]
    for (uint channel = 0; channel < 3; channel++)
        shares[channel] = blur(Partials(channel), size);

    float l1Scale = weight * (1 - ssim_weight) / (3 * float(render.size));
    float ssimScale = weight * ssim_weight / ssimSampleCount(size);
    [ForceUnroll]
    for (uint k = 0; k < THREAD_PIXELS; k++) {
        uint2 pixel = ownPixel(k);
        if (all(pixel < size)) {
            Rgba8 photo = target[pixel.y, pixel.x];
            float3 x = photo.alpha * render[pixel.y, pixel.x];
            float3 y = photo.alpha * photo.rgb;
            float3 similarity = float3(0);
            [ForceUnroll]
            for (uint c = 0; c < 3; c++)
                similarity[c] = dot(shares[c][k].xyz, float3(1, 2 * x[c], y[c]));
            gradient.add(pixel.y * size.x + pixel.x,
                         photo.alpha * (l1Scale * float3(sign(x - y)) - ssimScale * similarity));
        }
    }
}
