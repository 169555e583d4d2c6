// Part of `mcmc`: a splat is drawn as a parent by its opacity, unless it is too faint to live.
import graphrun;
import projection;

uniform In<float> opacity_logits;
[Range("0", "1")] uniform float least_opacity;
[Shape("len(opacity_logits)")] uniform Out<float> weights;
[Shape("1")] uniform Add<uint> alive;

[Threads("len(opacity_logits)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    bool lives = false;
    if (row < opacity_logits.rows) {
        float opacity = sigmoid(opacity_logits[row]);
        lives = opacity > least_opacity;
        weights[row] = lives ? opacity : 0;
    }
    uint count = WaveActiveCountBits(lives);
    if (WaveIsFirstLane())
        alive.add(0, count);
}
