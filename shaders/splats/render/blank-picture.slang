// A black and transparent picture, for `blend-behind` to fill.
import graphrun;

uniform Node view; // supplies the next two
[Default("view.width")] uniform uint width;
[Default("view.height")] uniform uint height;

[Shape("height, width")] uniform Out<float3> rgb;
[Shape("height, width")] uniform Out<float> alpha;

[Threads("width * height")]
[numthreads(256, 1, 1)]
void main()
{
    uint pixel = threadIndex();
    if (pixel >= rgb.size)
        return;
    rgb[pixel] = float3(0);
    alpha[pixel] = 0;
}
