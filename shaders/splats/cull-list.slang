// Part of `cull`: writes a (tile, splat) pair for every tile that a splat touches, scan line by
// scan line, nearest splat first.
import graphrun;
import footprint;
import workgroup;

uniform In<Footprint> footprints;
[Shape("len(footprints)")] uniform In<uint> order;   // the splats by depth
[Shape("len(footprints)")] uniform In<uint> offsets; // of their pairs, in that order
uniform uint total;
uniform uint2 size; // of the image
[Shape("total")] uniform Out<uint> tiles;
[Shape("total")] uniform Out<uint> splats;

// Past this many tiles, the whole subgroup writes a splat's pairs together.
static const uint LARGE = 32;

// The room that cull-count asked for. Should a driver round the two kernels differently after all,
// nothing is written outside it, and what is left over goes to a tile past the last.
struct Room
{
    uint splat;
    uint next;
    uint end;

    void write(uint position, uint tile)
    {
        if (position < end) {
            tiles[position] = tile;
            splats[position] = splat;
        }
    }

    void fillRest(uint first, uint stride)
    {
        uint2 grid = (size + TILE - 1) / TILE;
        for (uint position = next + first; position < end; position += stride)
            write(position, grid.x * grid.y);
    }
}

// The first tile that the splat touches in a row, by its number, and how many.
uint2 runInRow(Outline outline, uint row)
{
    return outline.tilesInRow(row, size) + uint2(row * ((size.x + TILE - 1) / TILE), 0);
}

void writeAlone(Room room)
{
    Outline outline = Outline(footprints[room.splat]);
    uint2 rows = outline.tileRows(size.y);
    for (uint k = 0; k < rows.y; k++) {
        uint2 run = runInRow(outline, rows.x + k);
        for (uint i = 0; i < run.y; i++)
            room.write(room.next + i, run.x + i);
        room.next += run.y;
    }
    room.fillRest(0, 1);
}

// Each lane finds one row's run; then all of them write each run in turn.
void writeTogether(Room room)
{
    Outline outline = Outline(footprints[room.splat]);
    uint2 rows = outline.tileRows(size.y);
    for (uint start = 0; start < rows.y; start += SUBGROUP) {
        uint2 ownRun = runInRow(outline, rows.x + min(start + laneIndex(), rows.y - 1));
        for (uint k = 0; k < min(rows.y - start, SUBGROUP); k++) {
            uint2 run = WaveShuffle(ownRun, k);
            for (uint i = laneIndex(); i < run.y; i += SUBGROUP)
                room.write(room.next + i, run.x + i);
            room.next += run.y;
        }
    }
    room.fillRest(laneIndex(), SUBGROUP);
}

[Threads("len(footprints)")]
[numthreads(128, 1, 1)]
void main()
{
    uint rank = threadIndex();
    Room room = { 0, 0, 0 };
    if (rank < order.rows)
        room = Room(order[rank], offsets[rank], rank + 1 < order.rows ? offsets[rank + 1] : total);
    bool large = room.end - room.next > LARGE;
    if (!large && room.end > room.next)
        writeAlone(room);
    while (WaveActiveAnyTrue(large)) {
        uint lane = WaveActiveMin(large ? laneIndex() : SUBGROUP);
        uint3 chosen = WaveShuffle(uint3(room.splat, room.next, room.end), lane);
        writeTogether(Room(chosen.x, chosen.y, chosen.z));
        large = large && laneIndex() != lane;
    }
}
