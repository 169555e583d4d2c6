// The backward pass of `project` and an Adam step in one, so that no parameter's gradient is stored.
import graphrun;
import adam_step;
import harmonics;
import projection;

struct Rates
{
    float means;
    [Default("5e-3")] float scales;
    [Default("1e-3")] float rotations;
    [Default("5e-2")] float opacity;
    [Default("2.5e-3")] float sh0; // the base colour
    [Default("1.25e-4")] float sh; // the higher degrees
}

uniform Node forward; // the `project` node
uniform Rates lr;
uniform Adam adam;

[Default("forward.means")] uniform Update<float3> means;
[Default("forward.log_scales")] uniform Update<float3> log_scales;
[Default("forward.rotations")] uniform Update<float4> rotations;
[Default("forward.opacity_logits")] uniform Update<float> opacity_logits;
[Default("forward.sh")] uniform Update<float4> sh;
[Default("forward.camera")] uniform In<Camera> camera;
[Default("forward.sh_degree")] [Range("0", "3")] uniform uint sh_degree;
[Default("forward.antialiased")] [SpecializationConstant] const bool antialiased = false;
[Default("forward.footprints")] uniform In<Footprint> footprints;
[Default("forward.rgb")] uniform In<float3> rgb;
[Default("footprints.grad")] uniform In<Footprint> footprint_gradients;
[Default("rgb.grad")] uniform In<float3> rgb_gradients;

// Regularisers add straight to a parameter's gradient, and so reach unseen splats too.
[Default("means.grad")] uniform In<float3> mean_gradients;
[Default("log_scales.grad")] uniform In<float3> scale_gradients;
[Default("rotations.grad")] uniform In<float4> rotation_gradients;
[Default("opacity_logits.grad")] uniform In<float> opacity_gradients;
[Default("sh.grad")] uniform In<float4> sh_gradients;
[Connected("mean_gradients")] [SpecializationConstant] const bool has_mean_gradients = false;
[Connected("scale_gradients")] [SpecializationConstant] const bool has_scale_gradients = false;
[Connected("rotation_gradients")] [SpecializationConstant] const bool has_rotation_gradients = false;
[Connected("opacity_gradients")] [SpecializationConstant] const bool has_opacity_gradients = false;
[Connected("sh_gradients")] [SpecializationConstant] const bool has_sh_gradients = false;

[Column("means", "reset")] uniform Update<Moments<float3>> mean_moments;
[Column("means", "reset")] uniform Update<Moments<float3>> scale_moments;
[Column("means", "reset")] uniform Update<Moments<float4>> rotation_moments;
[Column("means", "reset")] uniform Update<Moments<float>> opacity_moments;
[Column("means", "reset")] [Shape("12")] [Interleaved] uniform Update<float4> sh_first_moments;
[Column("means", "reset")] [Shape("12")] [Interleaved] uniform Update<float4> sh_second_moments;

// Steps the colour's coefficients, and returns the gradient that the colour gives the mean.
// Degrees not yet in use have no gradient and no momentum, so skipping them changes nothing.
float3 stepColour(uint row, float3 offset, float3 gradient)
{
    float basis[16] = shBasis(offset * rsqrt(max(dot(offset, offset), 1e-30)), sh_degree);
    float atBasis[16] = {};
    [ForceUnroll]
    for (uint quad = 0; quad < SH_QUADS; quad++)
        if (quad < shQuads(sh_degree) || has_sh_gradients) {
            float4 coefficients = sh[row, quad];
            Moments<float4> moments = { sh_first_moments[row, quad], sh_second_moments[row, quad] };
            float4 atCoefficients = has_sh_gradients ? sh_gradients[row, quad] : float4(0);
            [ForceUnroll]
            for (uint k = 0; k < 4; k++) {
                uint n = 4 * quad + k;
                atCoefficients[k] += basis[n / 3] * gradient[n % 3];
                atBasis[n / 3] += coefficients[k] * gradient[n % 3];
            }
            float4 rates = float4(float3(quad == 0 ? lr.sh0 : lr.sh), lr.sh);
            sh[row, quad] = adam.step(coefficients, atCoefficients, rates, moments);
            sh_first_moments[row, quad] = moments.first;
            sh_second_moments[row, quad] = moments.second;
        }
    return shOffsetGradient(offset, sh_degree, atBasis);
}

[Threads("len(means)")]
[numthreads(128, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row >= means.rows)
        return;
    Geometry splat = { means[row], log_scales[row], rotations[row], opacity_logits[row] };
    Geometry gradient = { float3(0), float3(0), float4(0), 0 };
    float3 atColour = float3(0);
    bool visible = footprints[row].visible;
    if (visible) {
        gradient = Projection(splat, camera[0], antialiased).backward(footprints[row], footprint_gradients[row]);
        atColour = select(rgb[row] > 0, rgb_gradients[row], float3(0));
    }
    float3 throughColour = stepColour(row, splat.mean - camera[0].position, atColour);
    if (visible)
        gradient.mean += throughColour;

    if (has_mean_gradients)
        gradient.mean += mean_gradients[row];
    if (has_scale_gradients)
        gradient.logScale += scale_gradients[row];
    if (has_rotation_gradients)
        gradient.rotation += rotation_gradients[row];
    if (has_opacity_gradients)
        gradient.opacityLogit += opacity_gradients[row];

    var ofMean = mean_moments[row];
    var ofScale = scale_moments[row];
    var ofRotation = rotation_moments[row];
    var ofOpacity = opacity_moments[row];
    means[row] = adam.step(splat.mean, gradient.mean, float3(lr.means), ofMean);
    log_scales[row] = adam.step(splat.logScale, gradient.logScale, float3(lr.scales), ofScale);
    rotations[row] = adam.step(splat.rotation, gradient.rotation, float4(lr.rotations), ofRotation);
    opacity_logits[row] = adam.step(splat.opacityLogit, gradient.opacityLogit, lr.opacity, ofOpacity);
    mean_moments[row] = ofMean;
    scale_moments[row] = ofScale;
    rotation_moments[row] = ofRotation;
    opacity_moments[row] = ofOpacity;
}
