// The ports, set-up and arithmetic that the raster backward kernels share. A workgroup is one
// subgroup, and takes one segment of one block (see blending.slang).
module blending_backward;
import graphrun;
__exported import blending;

public uniform Node forward;
[Default("forward.footprints")] public uniform In<Footprint> footprints;
[Default("forward.features.rgb")] public uniform In<float3> colours;
[Default("forward.lists")] public uniform In<uint> lists;
[Default("forward.starts")] public uniform In<uint> starts;
[Default("forward.hits")] public uniform In<uint> hits;
[Default("forward.owners")] public uniform In<uint> owners;
[Default("forward.checkpoints")] public uniform In<float4> checkpoints;
[Default("forward.rgb")] public uniform In<float3> image;
[Default("image.grad")] public uniform In<float3> image_gradient;
[Default("footprints.grad")] public uniform Add<Footprint> footprint_gradients;
[Default("colours.grad")] public uniform Add<float3> colour_gradients;

// The splats of the segment that reached a pixel of the block, nearest first.
groupshared uint contributors[SEGMENT];
groupshared float4 pixelGradients[BLOCK_PIXELS];

public float3 pixelGradient(uint pixel)
{
    return pixelGradients[pixel].rgb;
}

// A pixel is walked front to back, as in the forward pass.
public struct PixelState
{
    public float transmittance;
    public float remaining; // the pixel's gradient, dotted with the colour still to come

    // Returns the splat's weight, and the loss's derivative by the logarithm of its alpha.
    [mutating]
    public float2 pass(float rawAlpha, float3 colour, float3 gradient)
    {
        float weight = blend(rawAlpha, transmittance);
        float own = weight * dot(gradient, colour);
        remaining -= own;
        bool free = weight > 0 && rawAlpha <= GREATEST_ALPHA;
        return float2(weight, free ? own - remaining * rawAlpha / (1 - rawAlpha) : 0);
    }
}

public struct Segment
{
    public uint count; // of contributors
    public uint2 origin;
    public uint checkpoint; // the first of the block's, or all ones at the head of the list

    public BlockSplat load(uint contributor)
    {
        if (contributor >= count)
            return BlockSplat.none();
        uint splat = contributors[contributor];
        return BlockSplat(footprints[splat], colours[splat], origin, splat);
    }

    // Also notes the pixel's gradient for pixelGradient.
    public PixelState startPixel(uint pixel)
    {
        uint2 at = origin + pixelOffset(pixel);
        pixelGradients[pixel] = float4(0);
        if (at.x >= image.width || at.y >= image.rows)
            return PixelState(-1, 0);
        float4 before = float4(0, 0, 0, 1);
        if (checkpoint != ~0u)
            before = checkpoints[checkpoint + pixel];
        float3 gradient = image_gradient[at.y, at.x];
        pixelGradients[pixel] = float4(gradient, 0);
        return PixelState(before.w, dot(gradient, image[at.y, at.x] - before.rgb));
    }
}

// Lists the workgroup's contributors. They are ready after the next barrier.
public Segment openSegment()
{
    Segment segment = { 0, uint2(0), ~0u };
    uint index = groupIndex();
    uint lane = localIndex();
    uint ownWord = 0;
    if (index < hits.rows && lane < SEGMENT_WORDS)
        ownWord = hits[index, lane];
    if (!WaveActiveAnyTrue(ownWord != 0))
        return segment;

    uint tile = owners[index];
    uint start = starts[tile];
    uint position = index / TILE_BLOCKS - firstSegment(tile, start);
    segment.origin = blockOrigin(tile, index % TILE_BLOCKS, image.width);
    if (position > 0)
        segment.checkpoint = (index - tile * TILE_BLOCKS) * BLOCK_PIXELS;
    [ForceUnroll]
    for (uint w = 0; w < SEGMENT_WORDS; w++) {
        uint word = WaveShuffle(ownWord, w);
        [unroll]
        for (uint base = 0; base < BATCH; base += SUBGROUP) {
            uint bit = base + lane;
            // Loaded whether needed or not, so that the loads of all words overlap.
            uint splat = lists[min(start + position * SEGMENT + w * BATCH + bit, lists.rows - 1)];
            if (bit < BATCH && (word >> bit & 1) != 0)
                contributors[segment.count + countbits(word & ((1u << bit) - 1))] = splat;
        }
        segment.count += countbits(word);
    }
    // Tells the compiler that all lanes agree, so that it keeps them together in the loops.
    segment.count = WaveReadLaneFirst(segment.count);
    return segment;
}

public static const uint FOOTPRINT_TERMS = 6; // its leading floats, which the rasteriser moves

// One splat's sums over pixels. With d the derivative by log alpha, they are the moments of d in
// the splat's own (u, v) up to the second order.
public struct SplatSums
{
    public float3 colour;
    public float3 low;    // d, d u, d v
    public float3 second; // d u u, d u v, d v v

    public static SplatSums zero() { return SplatSums(float3(0), float3(0), float3(0)); }

    // Adds pixels that share a v, given their sums of d, d u and d u u.
    [mutating]
    public void addRow(float3 row, float v)
    {
        low += float3(row.x, row.y, row.x * v);
        second += float3(row.z, row.y * v, row.x * v * v);
    }

    // The gradient at the Footprint's centre, sharpness, shear and opacity.
    public float[FOOTPRINT_TERMS] footprintGradient(BlockSplat splat)
    {
        const float unscale = 1 / (EXPONENT_SCALE * EXPONENT_SCALE);
        float4 plane = splat.plane;
        return { unscale * plane.x * low.y,
                 unscale * (plane.y * low.y + plane.w * low.z),
                 -second.x / (EXPONENT_SCALE * plane.x),
                 -second.z / (EXPONENT_SCALE * plane.w),
                 unscale * second.y * plane.x / plane.w,
                 low.x * exp2(-splat.log2Opacity) };
    }
}
