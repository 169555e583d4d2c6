// The backward pass of `exposure`, to the render and to the view's transform.
import graphrun;
import workgroup;

uniform Node forward;
[Default("forward.render")] uniform In<float3> render;
[Default("forward.view")] uniform uint view;
[Default("forward.transforms")] uniform In<float4> transforms;
[Default("forward.corrected.grad")] uniform In<float3> gradient;
[Default("render.grad")] uniform AddAll<float3> render_gradient;
[Default("transforms.grad")] uniform Add<float4> transform_gradients;

[Threads("size(render)")]
[numthreads(GROUP_THREADS, 1, 1)]
void main()
{
    uint pixel = threadIndex();
    float3 own = float3(0);
    float4 colour = float4(0);
    if (pixel < render.size) {
        own = gradient[pixel];
        colour = float4(render[pixel], 1);
        float3x4 change = float3x4(transforms[view, 0], transforms[view, 1], transforms[view, 2]);
        render_gradient.add(pixel, own + mul(own, change).rgb);
    }
    // One atomic add for each workgroup and entry, not one for each pixel.
    for (uint entry = 0; entry < 12; entry++) {
        float sum = groupSum(own[entry / 4] * colour[entry % 4]);
        if (localIndex() == 0)
            transform_gradients.addComponent(3 * view + entry / 4, entry % 4, sum);
    }
}
