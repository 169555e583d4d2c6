// Part of `sample`: draws tickets, and counts how often each row wins.
import graphrun;
import random;

uniform In<uint> first_tickets; // of each row
uniform In<uint> total;
uniform uint draws;
uniform Random random;
[Shape("len(first_tickets)")] uniform Add<uint> counts;

[Threads("draws")]
[numthreads(256, 1, 1)]
void main()
{
    if (threadIndex() >= draws || total[0] == 0)
        return;
    // A draw from the incomplete last round of 2^32 would favour the first rows, so take the next.
    uint fair = ~0u - (~0u % total[0] + 1) % total[0];
    uint ticket = ~0u;
    for (uint attempt = 0; attempt == 0 || ticket > fair; attempt++)
        ticket = random.bits(threadIndex(), attempt).x;
    ticket %= total[0];

    uint low = 0, high = first_tickets.rows;
    while (high - low > 1) {
        uint middle = low + (high - low) / 2;
        if (first_tickets[middle] <= ticket)
            low = middle;
        else
            high = middle;
    }
    counts.add(low, 1);
}
