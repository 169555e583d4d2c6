// Part of `quantile`: interpolates between the two values nearest to it.
import graphrun;

uniform In<uint> order; // greatest first
[Shape("len(order)")] uniform In<float> values;
[Range("0", "1")] uniform float q;
[Shape("1")] uniform Out<float> value;

[Threads("1")]
[numthreads(1, 1, 1)]
void main()
{
    value[0] = 0;
    if (order.rows == 0)
        return;
    uint last = order.rows - 1;
    float position = (1 - saturate(q)) * float(last);
    uint upper = min(uint(position), last);
    value[0] = lerp(values[order[upper]], values[order[min(upper + 1, last)]], position - float(upper));
}
