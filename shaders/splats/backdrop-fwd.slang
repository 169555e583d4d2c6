// Part of `backdrop`: puts a render and a photo, both given over black, over one random colour.
import graphrun;
import capture;
import random;

uniform In<float3> render;
[Shape("shape(render)")] uniform In<float> alpha;
[Shape("shape(render)")] uniform In<Rgba8> photo;
[Shape("dim(render, 0), ceil_div(dim(render, 1), 4)")] uniform In<uint> opacity; // the photo's, a byte for each pixel
uniform Random random;

[Shape("shape(render)")] uniform Out<float3> covered_render;
[Shape("shape(render)")] uniform Out<Rgba8> covered_photo; // with the same mask
[Shape("1")] uniform Out<float3> colour;

[Threads("size(render)")]
[numthreads(256, 1, 1)]
void main()
{
    uint pixel = threadIndex();
    if (pixel >= render.size)
        return;
    // In whole levels, so that an empty pixel of the photo equals an empty one of the render.
    uint3 levels = random.bits(0).rgb >> 24;
    float3 behind = float3(levels) / 255;
    if (pixel == 0)
        colour[0] = behind;
    covered_render[pixel] = render[pixel] + (1 - alpha[pixel]) * behind;

    uint x = pixel % render.width;
    uint clear = 255 - ((opacity[pixel / render.width, x / 4] >> (8 * (x % 4))) & 255);
    uint bits = photo[pixel].bits;
    uint3 sum = min(((uint3(bits) >> uint3(0, 8, 16)) & 255) + (clear * levels + 127) / 255, 255);
    covered_photo[pixel] = { sum.r | sum.g << 8 | sum.b << 16 | bits & 0xFF000000 };
}
