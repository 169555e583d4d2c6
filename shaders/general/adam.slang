// Adam for any state that is made of floats: a column, a per-view table, or a node's own.
import graphrun;
import adam_step;

[AnyFloats] uniform Update<float> values;
[AnyFloats] [Default("values.grad")] [Shape("shape(values)")] uniform In<float> gradient;
uniform float lr;
[Default("0")] uniform float weight_decay;           // times the value, added to the gradient
[Default("1")] [Range("1", "1e6")] uniform uint every; // steps to one update; gradients are summed in between
uniform Adam adam;

[AnyFloats] [Like("values")] uniform Update<float> first_moments;
[AnyFloats] [Like("values")] uniform Update<float> second_moments;
[AnyFloats] [Like("values")] [If("every > 1")] uniform Update<float> sums;
[Connected("sums")] [SpecializationConstant] const bool has_sums = false;

[Threads("floats(values)")]
[numthreads(256, 1, 1)]
void main()
{
    if (threadIndex() >= values.size)
        return;
    uint row = threadIndex() / values.width, k = threadIndex() % values.width;
    float value = values[row, k];
    float own = gradient[row, k] + weight_decay * value;
    Adam rule = adam;
    if (has_sums && !rule.isDue(every, sums, row, k, own))
        return;
    Moments<float> moments = { first_moments[row, k], second_moments[row, k] };
    values[row, k] = rule.step(value, own, lr, moments);
    first_moments[row, k] = moments.first;
    second_moments[row, k] = moments.second;
}
