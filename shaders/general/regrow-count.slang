// Part of `regrow`: whether each row stays, and how many more it asks for.
import graphrun;
import row_fates;

uniform In<Fate> fates;
[Shape("len(fates)")] uniform Out<uint> stays;
[Shape("len(fates)")] uniform Out<uint> wants;

[Threads("len(fates)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row >= fates.rows)
        return;
    stays[row] = min(fates[row].copies, 1);
    wants[row] = max(fates[row].copies, 1) - 1;
}
