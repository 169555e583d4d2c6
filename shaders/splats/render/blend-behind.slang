// Adds a layer behind what a picture already shows. Both are given over black.
import graphrun;

uniform Node picture; // supplies the next two, as `blank-picture` does
[Default("picture.rgb")] uniform Update<float3> rgb;
[Default("picture.alpha")] [Shape("shape(rgb)")] uniform Update<float> alpha;
uniform Node layer; // supplies the next two, as `draw` does
[Default("layer.rgb")] [Shape("shape(rgb)")] uniform In<float3> layer_rgb;
[Default("layer.alpha")] [Shape("shape(rgb)")] uniform In<float> layer_alpha;

[Threads("size(rgb)")]
[numthreads(256, 1, 1)]
void main()
{
    uint pixel = threadIndex();
    if (pixel >= rgb.size)
        return;
    float transmittance = 1 - alpha[pixel];
    rgb[pixel] = rgb[pixel] + transmittance * layer_rgb[pixel];
    alpha[pixel] = alpha[pixel] + transmittance * layer_alpha[pixel];
}
