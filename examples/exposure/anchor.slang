// Takes the mean out of all views' transforms. Otherwise they could drift together while the
// splats drift the other way, and the exported colours would be wrong.
import graphrun;
import workgroup;

uniform Update<float4> transforms;

[Groups("3")]
[numthreads(GROUP_THREADS, 1, 1)]
void main()
{
    uint channel = groupIndex();
    float4 sum = float4(0);
    for (uint view = localIndex(); view < transforms.rows; view += GROUP_THREADS)
        sum += transforms[view, channel];
    float4 mean = float4(groupSum(sum.x), groupSum(sum.y), groupSum(sum.z), groupSum(sum.w)) / float(transforms.rows);
    for (uint view = localIndex(); view < transforms.rows; view += GROUP_THREADS)
        transforms[view, channel] -= mean;
}
