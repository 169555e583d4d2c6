// The mean squared difference between a render and its photo.
import graphrun;
import capture;
import workgroup;

uniform In<float3> render;
[Shape("shape(render)")] uniform In<Rgba8> target; // its alpha is the mask
[Default("1")] uniform float weight;
[Default("render.grad")] uniform AddAll<float3> gradient;
[Shape("1")] uniform Add<float> value; // the weighted loss
[Connected("value")] [SpecializationConstant] const bool has_value = false;

// One pixel's loss, and its derivative by the rendered colour. This is the part to change.
float pixelLoss(float3 colour, float3 photo, out float3 derivative)
{
    float3 difference = colour - photo;
    derivative = 2 * difference / 3;
    return dot(difference, difference) / 3;
}

[Threads("size(render)")]
[numthreads(GROUP_THREADS, 1, 1)]
void main()
{
    uint pixel = threadIndex();
    float loss = 0;
    if (pixel < render.size) {
        float scale = weight * target[pixel].alpha / float(render.size);
        float3 derivative;
        loss = scale * pixelLoss(render[pixel], target[pixel].rgb, derivative);
        gradient.add(pixel, scale * derivative);
    }
    // Computed only if something reads it. Every thread of the workgroup must reach groupSum.
    if (has_value) {
        float sum = groupSum(loss);
        if (localIndex() == 0)
            value.add(0, sum);
    }
}
