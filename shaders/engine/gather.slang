// Builds the new contents of a slice of one column from its rows' sources, a thread to each word.
import graphrun;

uniform In<uint> column;
uniform In<RowSource> sources;
uniform Out<uint> moved;
uniform uint element_words;
uniform uint rows_together; // 1 unless the column is interleaved
uniform uint first;         // of each row's elements
uniform uint count;
uniform bool reset_fresh;

[numthreads(256, 1, 1)]
void main()
{
    uint index = threadIndex();
    if (index >= moved.rows)
        return;
    uint element = index / element_words;
    uint groupElements = rows_together * count;
    uint row = element / groupElements * rows_together + element % rows_together;
    uint k = first + element % groupElements / rows_together;

    uint word = 0;
    if (row < sources.rows) {
        RowSource source = sources[row];
        uint within = source.row % rows_together;
        uint from = (source.row - within) * column.width + k * rows_together + within;
        // A source past the old table's end makes a row of zeros.
        if (source.row < column.rows && !(reset_fresh && (source.flags & ROW_FRESH) != 0))
            word = column[from * element_words + index % element_words];
    }
    moved[index] = word;
}
