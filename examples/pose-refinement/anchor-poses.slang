// Takes the mean out of all views' motions. Otherwise cameras and splats could drift together, out
// of the capture's coordinates and away from the test views.
import graphrun;
import workgroup;

uniform Update<float3> motions;

[Groups("2")]
[numthreads(GROUP_THREADS, 1, 1)]
void main()
{
    uint part = groupIndex(); // turn or shift
    float3 sum = float3(0);
    for (uint view = localIndex(); view < motions.rows; view += GROUP_THREADS)
        sum += motions[view, part];
    float3 mean = float3(groupSum(sum.x), groupSum(sum.y), groupSum(sum.z)) / float(motions.rows);
    for (uint view = localIndex(); view < motions.rows; view += GROUP_THREADS)
        motions[view, part] -= mean;
}
