// Lets a splat grow only if it touches enough flagged pixels: a small one is cloned on its screen
// gradient, and a large one split on its absolute gradient. Prunes the faint and the huge.
import graphrun;
import projection;
import row_fates;

uniform Node splats;
[Default("splats.log_scales")] uniform In<float3> log_scales;
[Default("splats.opacity_logits")] uniform In<float> opacity_logits;
[Shape("len(log_scales)")] uniform In<float> flagged;
[Shape("len(log_scales)")] uniform In<float2> pull; // a sum, and its number of views
[Shape("len(log_scales)")] uniform In<float2> absolute_pull;
uniform float gate; // the flagged count to exceed
[Range("0", "1e30")] uniform float clone_threshold;
[Range("0", "1e30")] uniform float split_threshold;
uniform float split_size;
uniform float prune_size;
[Default("1.6")] [Range("1", "100")] uniform float shrink;
[Default("0.005")] [Range("0", "1")] uniform float prune_opacity;
[Shape("len(log_scales)")] uniform Out<Fate> fates;

float meanOf(float2 sumAndViews)
{
    return sumAndViews.x / max(sumAndViews.y, 1);
}

[Threads("len(log_scales)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row >= log_scales.rows)
        return;
    float3 logScale = log_scales[row];
    float size = exp(max(logScale.x, max(logScale.y, logScale.z)));
    bool large = size > split_size;
    bool pulled = large ? meanOf(absolute_pull[row]) >= split_threshold : meanOf(pull[row]) >= clone_threshold;
    bool grows = pulled && flagged[row] > gate;
    bool splits = grows && large;
    // A splat that splits is judged by its children's size.
    bool stays = sigmoid(opacity_logits[row]) >= prune_opacity && (splits ? size / shrink : size) <= prune_size;
    fates[row] = Fate(stays ? (grows ? 2 : 1) : 0, splits ? 1 : 0);
}
