// Applies a view's affine colour transform. It is stored as its difference from the identity, a
// float4 for each channel, so that a new column of zeros changes nothing.
import graphrun;

uniform In<float3> render;
uniform Node table;
uniform uint view;
[Column("table", "copy")] [Shape("3")] uniform In<float4> transforms;
[Shape("shape(render)")] uniform Out<float3> corrected;

[Threads("size(render)")]
[numthreads(256, 1, 1)]
void main()
{
    uint pixel = threadIndex();
    if (pixel >= render.size)
        return;
    float3x4 change = float3x4(transforms[view, 0], transforms[view, 1], transforms[view, 2]);
    corrected[pixel] = render[pixel] + mul(change, float4(render[pixel], 1));
}
