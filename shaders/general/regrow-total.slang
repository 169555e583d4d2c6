// Part of `regrow`: the table's new size, and the share of the wishes that fits under the cap.
import graphrun;
import row_fates;

uniform In<uint> staying;
uniform In<uint> wanted;
uniform uint max_rows;
uniform uint estimate;
[Shape("1")] uniform Out<float> share;
[Shape("1")] [Estimate("estimate")] uniform Out<uint> total;

[Threads("1")]
[numthreads(1, 1, 1)]
void main()
{
    uint room = max(max_rows, staying[0]) - staying[0];
    // Rounded up, so that the cap is reached exactly.
    float fraction = wanted[0] <= room ? 1 : float(room) / float(wanted[0]) * 1.000001;
    share[0] = fraction;
    total[0] = staying[0] + granted(wanted[0], fraction, room);
}
