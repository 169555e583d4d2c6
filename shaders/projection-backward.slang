// The ports and first steps that all backward passes of `project` share.
module projection_backward;
import graphrun;
__exported import harmonics;
__exported import projection;

public uniform Node forward;
[Default("forward.camera")] public uniform In<Camera> camera;
[Default("forward.sh_degree")] [Range("0", "3")] public uniform uint sh_degree;
[Default("forward.antialiased")] [SpecializationConstant] const bool antialiased = false;
[Default("forward.footprints")] uniform In<Footprint> footprints;
[Default("forward.rgb")] uniform In<float3> rgb;
[Default("footprints.grad")] uniform In<Footprint> footprint_gradients;
[Default("rgb.grad")] uniform In<float3> rgb_gradients;
[Default("forward.depth.grad")] uniform In<float> depth_gradients;
[Connected("depth_gradients")] [SpecializationConstant] const bool has_depth_gradients = false;

// All zero for a splat that the view does not see.
public struct SplatGradient
{
    public Geometry geometry; // without what the colour gives the mean
    public float3 colour;
    public float3x3 view;
}

public SplatGradient gradientOf(uint row, Geometry splat)
{
    SplatGradient gradient = { Geometry(float3(0), float3(0), float4(0), 0), float3(0), float3x3(0) };
    if (footprints[row].visible) {
        Footprint atFootprint = footprint_gradients[row];
        if (has_depth_gradients)
            atFootprint.depth += depth_gradients[row];
        gradient.geometry = Projection(splat, camera[0], antialiased).backward(footprints[row], atFootprint, gradient.view);
        gradient.colour = select(rgb[row] > 0, rgb_gradients[row], float3(0));
    }
    return gradient;
}
