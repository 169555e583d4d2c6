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

// A workgroup's patch is 52 x 16 pixels: with the window's reach on both sides it fits 64 columns.
// In each direction a thread blurs a run of four pixels, which share most of their taps.
public static const uint THREAD_PIXELS = 4;
static const uint RUN_TAPS = THREAD_PIXELS + 2 * RADIUS;
static const uint COLUMNS = 64;
static const uint PATCH_WIDTH = 52;
static const uint PATCH_HEIGHT = GROUP_THREADS / COLUMNS * THREAD_PIXELS;

// What is blurred: four terms for each pixel.
public interface IBlurred
{
    float4 terms(uint2 pixel);
}

groupshared float4 patch[PATCH_HEIGHT][COLUMNS + COLUMNS / 8];

// A gap after every eighth column keeps neighbouring runs in different banks.
uint padded(uint column)
{
    return column + column / 8;
}

uint2 patchCorner()
{
    return groupId().xy * uint2(PATCH_WIDTH, PATCH_HEIGHT);
}

// A thread's pixels lie one below the other. Threads beside the patch get one outside any image.
public uint2 ownPixel(uint k)
{
    uint2 offset = uint2(localIndex() % COLUMNS, localIndex() / COLUMNS * THREAD_PIXELS + k);
    return offset.x < PATCH_WIDTH ? patchCorner() + offset : uint2(~0u);
}

// Adds the i-th of a run's RUN_TAPS values to those of its pixels whose window holds it.
[ForceInline]
void addTap(inout float4 sums[THREAD_PIXELS], uint i, float4 value)
{
    [ForceUnroll]
    for (uint k = 0; k < THREAD_PIXELS; k++)
        if (i >= k && i - k < TAPS)
            sums[k] += WINDOW[min(i - k, TAPS - 1)] * value;
}

// The window's sums around the thread's pixels, with zeros outside the image.
public float4[THREAD_PIXELS] blur<T : IBlurred>(T source, uint2 imageSize)
{
    uint column = localIndex() % COLUMNS;
    uint top = localIndex() / COLUMNS * THREAD_PIXELS;
    float4 sums[THREAD_PIXELS] = {};
    [ForceUnroll]
    for (uint i = 0; i < RUN_TAPS; i++) {
        uint2 pixel = patchCorner() + uint2(column, top + i) - RADIUS; // wraps at the edge
        float4 terms = source.terms(min(pixel, imageSize - 1));
        addTap(sums, i, all(pixel < imageSize) ? terms : float4(0));
    }
    // Only this thread read these places at the end of the last call, so no barrier is needed.
    [ForceUnroll]
    for (uint k = 0; k < THREAD_PIXELS; k++) {
        patch[top + k][padded(column)] = sums[k];
        sums[k] = float4(0);
    }
    GroupMemoryBarrierWithGroupSync();

    uint row = localIndex() / (COLUMNS / THREAD_PIXELS);
    uint left = localIndex() % (COLUMNS / THREAD_PIXELS) * THREAD_PIXELS;
    [ForceUnroll]
    for (uint i = 0; i < RUN_TAPS; i++)
        addTap(sums, i, patch[row][padded(min(left + i, COLUMNS - 1))]);
    GroupMemoryBarrierWithGroupSync();

    // Handed back by column, so that the caller's reads and writes are contiguous.
    [ForceUnroll]
    for (uint k = 0; k < THREAD_PIXELS; k++)
        patch[row][padded(left + k)] = sums[k];
    GroupMemoryBarrierWithGroupSync();
    [ForceUnroll]
    for (uint k = 0; k < THREAD_PIXELS; k++)
        sums[k] = patch[top + k][padded(column)];
    return sums;
}

// SSIM is averaged over the pixels whose window lies inside the image, and over the channels.
public float ssimSampleCount(uint2 imageSize)
{
    float2 inner = max(float2(imageSize) - 2 * RADIUS, 1);
    return 3 * inner.x * inner.y;
}
