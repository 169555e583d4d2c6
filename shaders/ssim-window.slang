// The 11 x 11 Gaussian window of SSIM, applied by a workgroup to a patch of the image.
module ssim_window;
import graphrun;
import workgroup;

public static const int RADIUS = 5;
static const uint TAPS = 2 * RADIUS + 1;
// A Gaussian with sigma 1.5, summing to 1.
static const float WINDOW[TAPS] = { 0.00102838008, 0.00759875814, 0.03600077213, 0.10936068951,
                                    0.21300553771, 0.26601172486, 0.21300553771, 0.10936068951,
                                    0.03600077213, 0.00759875814, 0.00102838008 };

static const uint PATCH_WIDTH = 32;
static const uint PATCH_HEIGHT = 16;
public static const uint THREAD_PIXELS = PATCH_WIDTH * PATCH_HEIGHT / GROUP_THREADS;
static const uint APRON_WIDTH = PATCH_WIDTH + 2 * RADIUS;
static const uint APRON_HEIGHT = PATCH_HEIGHT + 2 * RADIUS;

// What is blurred: something read for each pixel, and the four terms that are made of it.
public interface IBlurred
{
    float3 read(uint2 pixel);
    static float4 terms(float3 sample);
}

groupshared float3 samples[APRON_HEIGHT][APRON_WIDTH];
groupshared float4 rowSums[APRON_HEIGHT][PATCH_WIDTH];

// A thread's pixels lie one below the other.
public uint2 ownPixel(uint k)
{
    return groupId().xy * uint2(PATCH_WIDTH, PATCH_HEIGHT) +
           uint2(localIndex() % PATCH_WIDTH, localIndex() / PATCH_WIDTH * THREAD_PIXELS + k);
}

// The window's sums around the thread's pixels, with zeros outside the image.
public float4[THREAD_PIXELS] blur<T : IBlurred>(T source, uint2 imageSize)
{
    uint2 corner = groupId().xy * uint2(PATCH_WIDTH, PATCH_HEIGHT) - RADIUS; // wraps at the edge
    for (uint i = localIndex(); i < APRON_WIDTH * APRON_HEIGHT; i += GROUP_THREADS) {
        uint2 offset = uint2(i % APRON_WIDTH, i / APRON_WIDTH);
        float3 sample = float3(0);
        if (all(corner + offset < imageSize))
            sample = source.read(corner + offset);
        samples[offset.y][offset.x] = sample;
    }
    GroupMemoryBarrierWithGroupSync();

    uint x = localIndex() % PATCH_WIDTH;
    for (uint y = localIndex() / PATCH_WIDTH; y < APRON_HEIGHT; y += GROUP_THREADS / PATCH_WIDTH) {
        float4 sum = float4(0);
        [ForceUnroll]
        for (uint tap = 0; tap < TAPS; tap++)
            sum += WINDOW[tap] * T.terms(samples[y][x + tap]);
        rowSums[y][x] = sum;
    }
    GroupMemoryBarrierWithGroupSync();

    float4 sums[THREAD_PIXELS] = {};
    uint top = localIndex() / PATCH_WIDTH * THREAD_PIXELS;
    [ForceUnroll]
    for (uint k = 0; k < THREAD_PIXELS; k++)
        [ForceUnroll]
        for (uint tap = 0; tap < TAPS; tap++)
            sums[k] += WINDOW[tap] * rowSums[top + k + tap][x];
    return sums;
}

// SSIM is averaged over the pixels whose window lies inside the image, and over the channels.
public float ssimSampleCount(uint2 imageSize)
{
    float2 inner = max(float2(imageSize) - 2 * RADIUS, 1);
    return 3 * inner.x * inner.y;
}
