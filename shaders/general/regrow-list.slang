// Part of `regrow`: lists the source of every new row. Copies follow their source, which keeps
// neighbours in space neighbours in memory.
import graphrun;
import row_fates;

uniform In<Fate> fates;
[Shape("len(fates)")] uniform In<uint> staying_before;
[Shape("len(fates)")] uniform In<uint> wanted_before;
uniform In<uint> staying;
uniform In<float> share;
uniform uint total;
[Shape("total")] uniform Out<RowSource> sources;

[Threads("len(fates)")]
[numthreads(256, 1, 1)]
void main()
{
    uint row = threadIndex();
    if (row >= fates.rows || fates[row].copies == 0)
        return;
    uint room = total - staying[0];
    uint before = granted(wanted_before[row], share[0], room);
    uint extra = granted(wanted_before[row] + fates[row].copies - 1, share[0], room) - before;
    bool replaced = fates[row].replace != 0 && extra > 0;
    for (uint copy = 0; copy <= extra; copy++)
        sources[staying_before[row] + before + copy] = RowSource(row, copy > 0 || replaced ? ROW_FRESH : 0);
}
